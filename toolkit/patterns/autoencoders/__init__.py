"""The graph autoencoders that label a community by its shape."""
