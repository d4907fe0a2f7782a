"""From a dataset and a policy to protected rows, and from those to a target. Decrypting goes the same way back."""
