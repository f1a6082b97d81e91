"""What build files declare: tasks, dependencies and versions. They are read, never run."""
