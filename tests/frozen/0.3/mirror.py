def flipped(x):
    return x.view(-1, 64).flip(1).reshape(-1)
