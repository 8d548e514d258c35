"""`serve` runs this ASGI application, once it has set Django up."""

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.handlers.asgi import ASGIHandler
from django.urls import path

from predictor.api.websocket import PredictConsumer
from predictor.guards.proxies import ProxyMiddleware

_router = ProtocolTypeRouter(
    {
        "http": ASGIHandler(),
        "websocket": CookieMiddleware(URLRouter([path("ws/predict/", PredictConsumer.as_asgi())])),
    }
)
application = ProxyMiddleware(_router)
