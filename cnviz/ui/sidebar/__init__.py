"""The sidebar: files, uploads and the microphone."""
