"""The regression corpus: tool calls with their expected verdicts, and the sandbox in which they are judged."""
