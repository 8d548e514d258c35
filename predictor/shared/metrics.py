"""Each web process counts these metrics for Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

ACCEPTED = Counter("inkling_submissions_accepted", "Submissions stored")
REFUSED = Counter("inkling_errors", "Errors sent over the socket or the API", ["code"])
SOCKETS = Gauge("inkling_sockets", "Open websockets")
LATENCY = Histogram(
    "inkling_result_seconds",
    "From accepting a submission to finishing it, for those that somebody waited for",
    buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
)
