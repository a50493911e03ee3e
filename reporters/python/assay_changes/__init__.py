"""Records what each test depends on, and works out which tests an edit reaches."""
