"""<op>_simplified_key.ini: how the kernel compiler builds a kernel's lookup key."""

from opspec.terminal import printable


def simplified_key_text(op_name: str, license_header: str = "") -> str:
    comments = [f"; {printable(line)}".rstrip() for line in license_header.strip().splitlines()]
    comments.append("; The value goes to the kernel compiler as --simplified_key_mode.")
    return "".join(f"{line}\n" for line in comments) + section_text(op_name)


def section_text(op_name: str) -> str:
    return f"[{op_name}]\ndefault=0\n"
