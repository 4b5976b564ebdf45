float halve(float x)
{
    return x / 2
}
