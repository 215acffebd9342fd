"""Install packages from conda-forge into a folder, without root.

The set-up also runs this under other versions of Python, to fetch the right one.
"""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

from samnet.errors import SamnetError
from samnet_flow.tools import cache


def environment(name: str, packages: Sequence[str], otherwise: str) -> Path:
    """The cached prefix that holds `packages`. `otherwise` tells the user how to do without the download."""
    return cache.keyed_folder(
        f"tools/{name}", packages, lambda prefix: _install(name, packages, prefix, otherwise)
    )


def _install(name: str, packages: Sequence[str], prefix: Path, otherwise: str) -> None:
    import rattler  # slow to import, and needed once

    downloads = cache.root() / "downloads"
    print(f"Fetching {name} from conda-forge into {prefix} (first use only)", file=sys.stderr)

    async def fetch() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
        )

    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no narrower base class
        raise SamnetError(
            f"could not fetch {name} from conda-forge: {str(error).strip()}\n"
            f"Check the network and run again, or {otherwise}."
        ) from error
