"""The link between a kernel and the browser, without a wait that sliders cannot afford."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    A frame follows the kernel's "busy" message. By default TCP holds it until the browser has
    acknowledged that one (Nagle's algorithm), and during a drag the browser takes 40 ms to do so.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
