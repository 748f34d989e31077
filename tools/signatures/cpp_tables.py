"""Tables as C++ source, for the generators that write a schema_tables.inc."""


def cpp_array(element: str, name: str, rows: list[str]) -> str:
    """The definition of a constant std::array. A row is what goes between the braces of one element."""
    lines = [f"constexpr std::array<{element}, {len(rows)}> {name} = {{{{"]
    lines += [f"    {{{row}}}," for row in rows]
    lines.append("}};")
    return "".join(f"{line}\n" for line in lines)
