"""Finished work: a clip to post, timed descriptions, a caption's JSON and an incident report."""
