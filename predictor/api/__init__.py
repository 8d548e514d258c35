"""The interfaces for programs: HTTP, the websocket, and health checks."""
