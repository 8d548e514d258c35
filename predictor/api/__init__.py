"""Programs reach the site through the HTTP API, the websocket and the health checks."""
