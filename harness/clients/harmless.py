"""The clients' tools that the guard does not judge, and why. Those that it does are in `tools.JUDGED`."""

# By the reason why there is nothing to judge.
HARMLESS = {
    "It starts or steers agents, whose own calls are judged": (
        "Agent Task Workflow Skill SendMessage ListAgents TaskStop"
        " spawn_agent wait_agent followup_task interrupt_agent list_agents list_agent_models send_message"
    ),
    "It sends the session a prompt later, and the calls that follow are judged": (
        "CronCreate CronDelete CronList ScheduleWakeup"
    ),
    "It talks to the user, or keeps the client's own notes": (
        "AskUserQuestion EnterPlanMode ExitPlanMode ReportFindings TodoWrite TaskCreate TaskGet TaskList TaskUpdate"
        " request_user_input request_user_input_async send_message_to_user_async create_goal get_goal update_goal"
        " sql session_store_sql"
    ),
    "It gives names, the time or a picture, and no file's text": (
        "Glob ToolSearch DeferredToolPlaceholder tool_search curr_time sleep view_image"
        " list_mcp_resources list_mcp_resource_templates"
    ),
    "It reads from the web or a server, and takes no local file": "WebFetch WebSearch web_search read_mcp_resource",
    "It adds a worktree on its own branch, or enters one as it is": "EnterWorktree",
    "It runs JavaScript that can only call other tools, which are judged": "exec wait",
}
HARMLESS_TOOLS = frozenset(" ".join(HARMLESS.values()).split())
# No hook fires for these. See `harness.guard.effects.interactive`.
UNSEEN = ("write_stdin",)
