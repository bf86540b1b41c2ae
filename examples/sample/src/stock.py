def restock(levels: dict[str, int], minimum: int) -> list[str]:
    low = [name for name, count in levels.items() if count < minimum]
    print("low stock", low)
    return sorted(low)
