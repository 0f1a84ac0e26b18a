"""The macOS disk image, signed and notarised when the environment holds credentials."""

import json
import os
import platform
from pathlib import Path

from product import APP_ID, PROJECT_MIME_TYPE, PROJECT_TYPE_NAME, VERSION, artefact
from shell import empty_folder, output, require, run

# Without an identity PyInstaller signs ad hoc, which is enough to run but not to pass Gatekeeper.
SIGNING_IDENTITY = os.environ.get("MACOS_SIGNING_IDENTITY") or None
# The path of a keychain in which `notarytool store-credentials gdstudio` has been run.
NOTARY_KEYCHAIN = os.environ.get("MACOS_NOTARY_KEYCHAIN")

PROJECT_TYPE = f"{APP_ID}.project"
INFO_PLIST = {
    "CFBundleVersion": VERSION,
    "LSApplicationCategoryType": "public.app-category.education",
    "LSMinimumSystemVersion": "14.4",  # what Qt's frameworks are built for
    "NSPrincipalClass": "NSApplication",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": PROJECT_TYPE_NAME,
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "gdstudio.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [PROJECT_TYPE],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": PROJECT_TYPE,
            "UTTypeDescription": PROJECT_TYPE_NAME,
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {
                "public.filename-extension": ["gds"],
                "public.mime-type": [PROJECT_MIME_TYPE],
            },
        }
    ],
}


def pack(bundle: Path) -> list[Path]:
    run("codesign", "--verify", "--deep", "--strict", bundle)
    volume = empty_folder(bundle.parent / "volume")
    run("ditto", bundle, volume / bundle.name)  # a copy that keeps links and signatures
    (volume / "Applications").symlink_to("/Applications")
    image = artefact(f"macos-{platform.machine()}.dmg")
    run(
        *("hdiutil", "create", "-ov", "-volname", "gdstudio", "-srcfolder", volume),
        *("-fs", "HFS+", "-format", "ULMO", image),  # ULMO is LZMA, the smallest on offer
    )
    if SIGNING_IDENTITY:
        run("codesign", "--sign", SIGNING_IDENTITY, "--timestamp", image)
    if NOTARY_KEYCHAIN:
        _notarise(image, NOTARY_KEYCHAIN)
    return [image]


def _notarise(image: Path, keychain: str) -> None:
    reply = output(
        *("xcrun", "notarytool", "submit", image, "--keychain", keychain),
        *("--keychain-profile", "gdstudio", "--wait", "--output-format", "json"),
    )
    require(json.loads(reply)["status"] == "Accepted", f"Apple did not accept the image: {reply}")
    run("xcrun", "stapler", "staple", image)  # so that the first launch needs no network
