"""The nine functions that the course is built from, and the mistakes made in writing them."""
