"""Draws the chart of compile time and run time, as SVG."""

ROW_HEIGHT, TOP, NAME_WIDTH, PANEL_WIDTH, BAR_WIDTH = 26, 46, 110, 320, 240


def panel(left: int, title: str, values: list[float], label: str, colour: str) -> str:
    scale = BAR_WIDTH / max(1.0, *values)
    parts = [f'<text x="{left}" y="{TOP - 18}" font-weight="bold">{title}</text>']
    for row, value in enumerate(values):
        y = TOP + row * ROW_HEIGHT
        parts.append(f'<rect x="{left}" y="{y}" width="{value * scale:.1f}" height="18" fill="{colour}"/>'
                     f'<text x="{left + max(value, 1) * scale + 6:.1f}" y="{y + 14}">{label.format(value)}</text>')
    parts.append(f'<path d="M{left + scale:.1f} {TOP - 4}v{len(values) * ROW_HEIGHT}" stroke="#222"/>')
    return "\n".join(parts)


def draw(names: list[str], speed_ups: list[float], run_times: list[float]) -> str:
    width, height = NAME_WIDTH + 2 * PANEL_WIDTH, TOP + len(names) * ROW_HEIGHT + 30
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        'font-size="13" fill="#222">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *(f'<text x="{NAME_WIDTH - 10}" y="{TOP + row * ROW_HEIGHT + 14}" text-anchor="end">{name}</text>'
          for row, name in enumerate(names)),
        panel(NAME_WIDTH, "Compiles this many times faster", speed_ups, "{:.0f}×", "#2a7ab9"),
        panel(NAME_WIDTH + PANEL_WIDTH, "Run time of the code (lower is better)", run_times, "{:.2f}", "#d98324"),
        f'<text x="{NAME_WIDTH}" y="{height - 10}" fill="#666">riffle on x86-64-v3. The lines mark llc -O2.</text>',
        "</svg>\n"])
