"""What zsh does in another way than bash. It is loaded only for a command that needs it."""
