"""How much sequence a motif needs."""
