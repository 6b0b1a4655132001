"""The installer. `plan` works out every change without making one; `steps` carries them out."""
