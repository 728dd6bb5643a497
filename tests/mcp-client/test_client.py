"""The official Python SDK against `goal-state mcp`. Run it with .ci/test-mcp-client."""

import asyncio
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Literal

from mcp import StdioServerParameters
from mcp.client import Client
from mcp.client.subscriptions import ResourceUpdated
from mcp_types import TextResourceContents

BINARY = os.environ["GOAL_STATE_BINARY"]
URI = "goal://current"
DONE = "GOAL done: the file is there\n- [x] The file exists. Evidence: ls shows it"
PATIENCE_SECONDS = 60

Json = dict[str, Any]


class OfficialClient(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project, home = top / "project", top / "home"
        self.project.mkdir()
        home.mkdir()
        self.environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        self.shell("git", "init", "-q", "-b", "main")

    def shell(self, *words: str) -> None:
        subprocess.run(words, cwd=self.project, env=self.environment, check=True, stdout=subprocess.DEVNULL)

    def connect(self, mode: Literal["auto", "legacy"]) -> Client:
        server = StdioServerParameters(command=BINARY, args=["mcp"], cwd=self.project, env=self.environment)
        return Client(server, mode=mode, read_timeout_seconds=PATIENCE_SECONDS)

    async def call(self, client: Client, tool: str, *, fails: bool = False, **arguments: object) -> Json:
        result = await client.call_tool(tool, arguments)
        self.assertEqual(result.is_error, fails, result)
        assert isinstance(result.structured_content, dict)
        return result.structured_content

    async def read(self, client: Client) -> Json | None:
        [content] = (await client.read_resource(URI)).contents
        assert isinstance(content, TextResourceContents)
        goal: Json | None = json.loads(content.text)
        return goal

    async def finish_a_goal(self, client: Client) -> None:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        self.assertEqual(tools, ["get_goal", "create_goal", "update_goal"])
        await self.call(client, "create_goal", objective="make the file")
        refused = await self.call(client, "create_goal", fails=True, objective="something easier")
        self.assertEqual(refused["error"]["kind"], "unfinished")

        # Terms are the user's to give.
        self.shell(BINARY, "edit", "--check", "test -f made")
        turn = await self.call(client, "get_goal")
        self.assertEqual(turn["goal"]["objective"], "make the file")

        turn = await self.call(client, "update_goal", goal_id=turn["goal_id"], turn=turn["turn"], report=DONE)
        self.assertEqual((turn["status"], turn["turn"]), ("active", 2))
        self.assertIn("test -f made", turn["message"])

        self.shell("touch", "made")
        end = await self.call(client, "update_goal", goal_id=turn["goal_id"], turn=turn["turn"], report=DONE)
        self.assertEqual((end["status"], end["verified"]), ("complete", True))
        goal = await self.read(client)
        assert goal is not None
        self.assertEqual((goal["verified"], len(goal["history"])), (True, 2))

    async def test_a_false_completion_is_refused_and_a_true_one_verified(self) -> None:
        async with self.connect("auto") as client:
            await self.finish_a_goal(client)

    async def test_the_same_holds_after_an_initialize_handshake(self) -> None:
        async with self.connect("legacy") as client:
            await self.finish_a_goal(client)

    async def test_a_listener_hears_of_changes_from_outside(self) -> None:
        async with self.connect("auto") as client, client.listen(resource_subscriptions=[URI]) as changes:
            for words, status in [(["set", "anything"], "active"), (["pause"], "paused"), (["clear"], None)]:
                self.shell(BINARY, *words)
                self.assertEqual(await asyncio.wait_for(anext(changes), PATIENCE_SECONDS), ResourceUpdated(uri=URI))
                goal = await self.read(client)
                self.assertEqual(goal and goal["status"], status)


if __name__ == "__main__":
    unittest.main()
