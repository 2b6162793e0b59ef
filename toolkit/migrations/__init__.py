"""Upgrading a workspace that an earlier release stored. Each folder format_N has the steps that lead to format N."""
