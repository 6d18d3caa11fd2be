"""Two agents on the official Python SDK: /refunds speaks Plan Mode, and /greeter knows nothing of it.

Usage: agent.py PORT FOLDER. Each message received is added to FOLDER/received.jsonl. While FOLDER/hold
exists, discovery stops after its first items.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import uvicorn
from a2a.helpers import get_data_parts, new_data_part, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Message, TaskState
from google.protobuf.json_format import ParseDict
from starlette.applications import Starlette
from starlette.routing import Mount

Json = dict[str, Any]
PORT, FOLDER = int(sys.argv[1]), Path(sys.argv[2])

ORDERS = [
    {"id": f"o{number}", "name": f"Order {number}", "description": reason, "metadata": {"amount": amount, "city": city}}
    for number, reason, amount, city in [
        (1041, "Arrived damaged", 120, "Lyon"),
        (1042, "Never arrived", 35.5, "Porto"),
        (1043, "Wrong size", 9, "Ghent"),
        (1044, "Arrived damaged", 240, "Turin"),
        (1045, "Charged twice", 64, "Graz"),
    ]
]
FIRST_QUESTIONS = [
    {
        "questionId": "region",
        "questionType": "single_choice",
        "question": "Which region?",
        "options": [
            {"id": "eu", "label": "Europe", "description": "The EU and the UK"},
            {"id": "na", "label": "North America"},
        ],
        "allowFreeText": True,
    },
    {
        "questionId": "vat",
        "questionType": "yes_no",
        "question": "Refund the VAT too?",
        "dependsOn": {"questionId": "region", "values": ["eu"]},
    },
    {"questionId": "days", "questionType": "numeric_range", "question": "How many days back?", "min": 1, "max": 90, "default": 30},
]


def say(task: TaskUpdater, text: str, data: Json | None = None) -> Message:
    return task.new_agent_message([new_text_part(text), *([new_data_part(data)] if data else [])])


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        data = next(iter(get_data_parts(context.message.parts)), {})
        with (FOLDER / "received.jsonl").open("a") as log:
            print(json.dumps({"text": context.get_user_input(), "data": data}), file=log)
        if context.current_task is None:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work()
        await self.answer(task, context, data)

    async def answer(self, task: TaskUpdater, context: RequestContext, data: Json) -> None:
        raise NotImplementedError

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


class Greeter(Agent):
    async def answer(self, task: TaskUpdater, context: RequestContext, data: Json) -> None:
        if context.current_task is None:
            await task.requires_input(say(task, "Who is the card for?"))
        else:
            await task.add_artifact([new_text_part(f"Dear {context.get_user_input()}, thank you.")], name="The card")
            await task.complete(say(task, "Here it is."))


class Refunds(Agent):
    def __init__(self) -> None:
        self.chosen: dict[str, list[str]] = {}

    async def answer(self, task: TaskUpdater, context: RequestContext, data: Json) -> None:
        if not data:
            asked = {"type": "clarification_needed", "clarificationId": "first", "questions": FIRST_QUESTIONS}
            await task.requires_input(say(task, "A few questions first.", asked))
        elif data.get("clarificationId") == "first":
            await self.ask_about(task, data["answers"]["region"])
        elif "clarificationId" in data:
            await self.discover(task)
        elif "selectedIds" in data:
            self.chosen[task.task_id] = data["selectedIds"]
            await self.preview(task, [])
        elif "planId" in data and "modifications" in data:
            await self.preview(task, [{"id": "tell", "description": "Tell Finance"}])
        elif data.get("approved") is False:
            await task.cancel(say(task, "Nothing was refunded."))
        elif data.get("approved") is True:
            await self.refund(task)
        else:
            await task.add_artifact([new_data_part({"refunded": self.chosen[task.task_id]})], name="Refunds")
            await task.complete(say(task, "All done."))

    async def ask_about(self, task: TaskUpdater, region: str) -> None:
        currencies = ["EUR", "GBP"] if region == "eu" else ["USD", "CAD"]
        options = [{"id": code.lower(), "label": code} for code in currencies]
        question = {"questionId": "currencies", "questionType": "multi_choice", "question": "Which currencies?", "options": options}
        asked = {"type": "clarification_needed", "clarificationId": "second", "questions": [question]}
        await task.requires_input(say(task, "One more.", asked))

    async def discover(self, task: TaskUpdater) -> None:
        for items in (ORDERS[:2], ORDERS[2:]):
            found = {"type": "discovery_result", "discoveryId": "orders", "items": items}
            await task.update_status(TaskState.TASK_STATE_WORKING, say(task, f"Found {len(items)} orders.", found))
            while (FOLDER / "hold").exists():
                await asyncio.sleep(0.05)
        choice = {"type": "selection_required", "selectionId": "orders", "minSelect": 1, "maxSelect": 3}
        await task.requires_input(say(task, "Which should be refunded?", choice))

    async def preview(self, task: TaskUpdater, more: list[Json]) -> None:
        steps = [
            {"id": order, "description": f"Refund order {order[1:]}", "estimatedDuration": "1 minute", "toolHint": "payments"}
            for order in self.chosen[task.task_id]
        ]
        plan = {
            "type": "plan_proposed",
            "planId": f"plan-{len(more)}",
            "title": "Refund the chosen orders",
            "steps": steps + more,
            "estimatedDuration": "3 minutes",
            "warnings": ["A refund cannot be taken back."],
            "requiresApproval": False,
            "autoStartAfterMs": 1,
        }
        await task.requires_input(say(task, "This is what I would do.", plan))

    async def refund(self, task: TaskUpdater) -> None:
        for order in self.chosen[task.task_id]:
            done = {"type": "plan_progress", "steps": [{"id": order, "status": "completed"}]}
            await task.update_status(TaskState.TASK_STATE_WORKING, say(task, f"Refunded order {order[1:]}.", done))
        proposal = {
            "proposalId": "weekly",
            "name": "Weekly refunds",
            "scheduleType": "cron",
            "cron": "0 9 * * 1",
            "timezone": "Europe/Berlin",
        }
        await task.requires_input(say(task, "Shall I do this every week?", proposal))


def mount(path: str, name: str, description: str, agent: Agent, capabilities: Json) -> Mount:
    interface = {"url": f"http://127.0.0.1:{PORT}{path}/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    fields = {
        "name": name,
        "description": description,
        "version": "1.0",
        "supportedInterfaces": [interface],
        "capabilities": capabilities,
        "skills": [{"id": "main", "name": name, "description": description}],
    }
    card = ParseDict(fields, AgentCard())
    handler = DefaultRequestHandler(agent, InMemoryTaskStore(), card)
    return Mount(path, routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


plan_mode = {"streaming": True, "extensions": [{"uri": "urn:countersign:a2a:plan-mode:v1"}]}
agents = [
    mount("/refunds", "Refund desk", "Finds orders with a complaint, and refunds them.", Refunds(), plan_mode),
    mount("/greeter", "Card writer", "Writes a thank-you card.", Greeter(), {"streaming": False}),
]
uvicorn.run(Starlette(routes=agents), host="127.0.0.1", port=PORT, log_level="warning")
