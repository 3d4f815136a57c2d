"""The words and marks of each method: a file with a function of its name, which tells a `Story`."""
