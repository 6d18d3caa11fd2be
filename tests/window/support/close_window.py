"""Asks a window to close, as a window manager does when its close button is clicked."""

import sys

from Xlib import X, display, protocol

screen = display.Display()
window = screen.create_resource_object("window", int(sys.argv[1]))
request = [screen.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0]
kind = screen.intern_atom("WM_PROTOCOLS")
window.send_event(protocol.event.ClientMessage(window=window, client_type=kind, data=(32, request)))
screen.sync()
