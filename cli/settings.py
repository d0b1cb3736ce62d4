"""Settings: defaults, then the settings file, then `BRANDPULSE_*` variables, then a command's options."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from brandpulse.dashboards.settings import AlertSettings, Campaign
from brandpulse.inference.errors import BrandpulseError
from brandpulse.stream.brands import Brand

DEFAULT_FILE = Path("brandpulse.toml")
MAX_FILE_BYTES = 4 * 2**20

# An empty value switches a service off, which lets a variable undo the file.
OptionalSecret = Annotated[SecretStr | None, BeforeValidator(lambda value: value or None)]


def _not_empty(value: object) -> object:
    """An empty path is the current folder, which would start another store wherever a command is run."""
    if value == "":
        raise ValueError("it is empty")
    return value


DataFolder = Annotated[Path, BeforeValidator(_not_empty), AfterValidator(Path.expanduser)]


class BrandSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: str | None = None
    query: str | None = None
    claims: tuple[str, ...] = ()

    def brand(self, brand_id: str) -> Brand:
        name = self.name or brand_id
        return Brand(
            brand_id, name, Brand.from_name(name).query if self.query is None else self.query, self.claims
        )


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BRANDPULSE_", env_nested_delimiter="__", extra="forbid")

    timezone: ZoneInfo = ZoneInfo("UTC")
    data_dir: DataFolder = user_data_path("brandpulse")
    model: str = "fast"
    kafka: OptionalSecret = None
    triton: OptionalSecret = None
    redis: OptionalSecret = None
    text_days: float = Field(90, gt=0, le=36500)
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    token: OptionalSecret = None
    brands: dict[str, BrandSettings] = {}
    campaigns: dict[str, Campaign] = {}
    alerts: AlertSettings = AlertSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @model_validator(mode="after")
    def _check_brand_ids(self) -> Self:
        for brand_id in self.brands:
            if not re.fullmatch(r"[^\s,]+", brand_id):
                raise ValueError(f"the brand id {brand_id!r} may hold no space or comma")
        return self

    @property
    def bearer_token(self) -> str | None:
        return self.token.get_secret_value() if self.token else None

    @cached_property
    def tracked(self) -> list[Brand]:
        return [brand.brand(brand_id) for brand_id, brand in self.brands.items()]


def load_settings(
    config: Path | None = None, brands: Sequence[str] | None = None, model: str | None = None
) -> Settings:
    """`brands` adds to those in the file. A name whose id the file defines keeps that definition."""
    file = config or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)
    try:
        settings = Settings(**(_read(file) if file else {}))
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors(include_input=False)))
        where = f"{file} or a BRANDPULSE_* variable" if file else "a BRANDPULSE_* variable"
        raise BrandpulseError(f"wrong setting in {where}: {problems}") from None
    except SettingsError as error:
        raise BrandpulseError(f"wrong BRANDPULSE_* variable: {error}") from None
    for brand in map(Brand.from_name, brands or ()):
        if "," in brand.id:
            raise BrandpulseError(
                f"--brand {brand.name}: give each brand a --brand of its own. "
                "A name with a comma needs a [brands.ID] table in brandpulse.toml"
            )
        settings.brands.setdefault(brand.id, BrandSettings(name=brand.name))
    settings.model = model or settings.model
    settings.tracked  # noqa: B018 (a wrong query is reported before any work starts)
    return settings


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BrandpulseError(f"the settings file {file} is over {MAX_FILE_BYTES // 2**20} MB")
        text = file.read_text("utf-8-sig")
        values = tomllib.loads(text)
    except OSError as error:
        raise BrandpulseError(f"cannot read the settings file {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BrandpulseError(f"the settings file {file} is not UTF-8: save it with that encoding") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = f"{error}{_pasted_character(text, str(error))}"
        raise BrandpulseError(f"the settings file {file} is not valid TOML: {cause}") from None
    if unknown := values.keys() - Settings.model_fields.keys():
        name = min(unknown)
        hint = "".join(
            f" Did you mean {match}?" for match in get_close_matches(name, Settings.model_fields, 1)
        )
        raise BrandpulseError(f"the settings file {file} has an unknown setting, {name}.{hint}")
    # Paths in the file are relative to it, so that it means the same from any folder.
    if isinstance(data_dir := values.get("data_dir"), str):
        values["data_dir"] = file.parent / Path(data_dir).expanduser()
    if isinstance(model := values.get("model"), str) and (file.parent / model).is_dir():
        values["model"] = str(file.parent / model)
    return values


def _pasted_character(text: str, message: str) -> str:
    """A no-break space or a curly quote looks right in an editor. The line itself may hold a secret."""
    if place := re.search(r"line (\d+), column (\d+)", message):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f". A {unicodedata.name(character, 'special character').lower()} stands there"
    return ""


def _describe(error: ErrorDetails) -> str:
    cause = "no such setting" if error["type"] == "extra_forbidden" else error["msg"]
    return ": ".join(filter(None, [".".join(map(str, error["loc"])), cause.removeprefix("Value error, ")]))
