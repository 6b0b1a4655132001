"""The guard: a tool call becomes effects, rules turn those into findings, and `verdict.judge` decides."""
