"""A Temporal worker for the tests: worker.py ADDRESS. It leaves its traces in the current folder."""

import asyncio
import sys
from datetime import timedelta
from pathlib import Path

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@activity.defn
async def note(line: str) -> None:
    with Path("notes").open("a") as notes:
        notes.write(f"{line}\n")


@activity.defn
async def is_released() -> bool:
    return Path("released").exists()


@workflow.defn
class Settle:
    """Notes that it began, then waits until a file called `released` exists."""

    @workflow.run
    async def run(self, batch: dict[str, str]) -> dict[str, str]:
        limit = timedelta(minutes=5)
        if batch["name"] == "broken":
            raise ApplicationError("The batch is broken", non_retryable=True)
        if batch["name"] == "renamed":
            workflow.continue_as_new({"name": "continued"})
        try:
            await workflow.execute_activity(note, batch["name"], start_to_close_timeout=limit)
            while not await workflow.execute_activity(is_released, start_to_close_timeout=limit):
                await asyncio.sleep(1)
        finally:
            if workflow.cancellation_reason() is not None:
                await workflow.execute_activity(note, "cancelled", start_to_close_timeout=limit)
        return {"settled": batch["name"]}


async def main() -> None:
    await Worker(
        await Client.connect(sys.argv[1]),
        task_queue="batches",
        workflows=[Settle],
        activities=[note, is_released],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ).run()


if __name__ == "__main__":
    asyncio.run(main())
