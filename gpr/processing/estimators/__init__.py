"""What steps estimate from the data: the direct wave, ringing and the decay of echoes."""
