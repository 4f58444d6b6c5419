"""What is made from the declarations: the reference manual and the JSON Schema."""
