"""Try what build.py made, as a user would. Prints PASS or FAIL. Run the first three as root.

python3 packaging/check.py deb                  install, use and remove the .deb; use the archive
python3 packaging/check.py clean-root [SUITE]   the .deb on a minimal Debian (default: bookworm)
python3 packaging/check.py wine                 the Windows installer and zip, under Wine
python3 packaging/check.py program PATH         one installed or unpacked program, on any system
"""

import sys
from collections.abc import Callable

from checks.clean_root import check_clean_root
from checks.deb import check_deb
from checks.program import check_program
from checks.under_wine import check_under_wine
from shell import Failure

CHECKS: dict[str, Callable[..., None]] = {
    "deb": check_deb,
    "clean-root": check_clean_root,
    "wine": check_under_wine,
    "program": check_program,
}


def main(name: str = "", *arguments: str) -> None:
    if name not in CHECKS:
        sys.exit(__doc__)
    try:
        CHECKS[name](*arguments)
    except Failure as failure:
        sys.exit(f"FAIL: {name}: {failure}")
    print(f"PASS: {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
