"""The official Python client, using Plan Mode and streaming.

Usage: client.py ADDRESS TOKEN PLAN. It prints each event as a line of JSON.
"""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from typing import Any

import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_message
from a2a.types import Role, SendMessageRequest, StreamResponse, SubscribeToTaskRequest
from google.protobuf.json_format import MessageToDict

Json = dict[str, Any]
ADDRESS, TOKEN, PLAN = sys.argv[1:]


def reply_to(asked: Json) -> Json:
    match asked["state"]:
        case "clarification-required":
            return {"clarificationId": asked["clarificationId"], "answers": {"who": "Python", "times": 2}}
        case "selection-required":
            return {"selectionId": asked["selectionId"], "selectedIds": [item["id"] for item in asked["items"][1:]]}
        case "approval-required":
            return {"planId": asked["planId"], "approved": True}
        case _:
            times = {"cron": "30 8 * * 1-5", "timezone": "Asia/Tokyo"}
            return {"proposalId": asked["proposalId"], "action": "edit", "modifications": times}


async def last_of(events: AsyncIterator[StreamResponse]) -> StreamResponse:
    async for event in events:
        print(json.dumps(MessageToDict(event)), flush=True)
    return event


async def main() -> None:
    headers = {"Authorization": f"Bearer {TOKEN}", "A2A-Extensions": "urn:countersign:a2a:plan-mode:v1"}
    async with httpx.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
        client = await create_client(ADDRESS, ClientConfig(httpx_client=http))
        data: Json | None = {"plan": PLAN, "schedule": {"cron": "0 9 * * 1", "timezone": "Europe/Berlin"}}
        task = None
        while data:
            message = new_data_message(data, task_id=task, role=Role.ROLE_USER)
            update = (await last_of(client.send_message(SendMessageRequest(message=message)))).status_update
            task, asked = update.task_id, get_data_parts(update.status.message.parts)
            data = reply_to(asked[0]) if asked else None
        await last_of(client.subscribe(SubscribeToTaskRequest(id=task)))


asyncio.run(main())
