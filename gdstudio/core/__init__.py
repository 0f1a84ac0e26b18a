"""The maths of gradient descent. Nothing here reads files or draws."""
