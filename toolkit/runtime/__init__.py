"""What any part may need of the machine: files, threads, memory, progress and plain text."""
