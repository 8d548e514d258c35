"""The worker scores what is stored, in threads of `serve` or in separate `worker` processes."""
