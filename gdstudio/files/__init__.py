"""Tables in, projects in and out, and text exports."""
