"""How steps run: lazily, a block of traces at a time, fused and on several threads."""
