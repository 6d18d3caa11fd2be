"""A collector on loopback that reads requests with OpenTelemetry's own message classes.

It prints its port, then one line of JSON for each request. It answers 503 while the named file exists.
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

MESSAGES = {"/v1/traces": ExportTraceServiceRequest, "/v1/metrics": ExportMetricsServiceRequest}


class Collector(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        is_down = os.path.exists(sys.argv[1])
        if not is_down:
            message = MESSAGES[self.path].FromString(body)
            size = message.ByteSize()
            message.DiscardUnknownFields()
            assert message.ByteSize() == size, "the request has fields that OTLP does not know"
            assert self.headers["content-type"] == "application/x-protobuf"
            print(json.dumps({"key": self.headers["x-key"], **MessageToDict(message)}), flush=True)
        self.send_response(503 if is_down else 200)
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Collector)
print(server.server_port, flush=True)
server.serve_forever()
