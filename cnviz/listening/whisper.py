"""Whisper's network, run so that all the beams share the sound's and the prompt's keys and values."""

from __future__ import annotations

import json
import unicodedata
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor

from cnviz.compiled import Floats
from cnviz.errors import CnvizError
from cnviz.listening.sound import FRAME, RATE

_Memory = tuple[Tensor, Tensor]
"""Keys and values."""


def _number_type() -> torch.dtype:
    """Half-size numbers are quicker only on a processor with instructions for them."""
    able: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if able.get("avx512_bf16") else torch.float32


def _alignment_heads(listed: list[list[int]], config: Any) -> list[list[int]]:
    """A distilled model may list none, or its teacher's. OpenAI's package then takes the decoder's last half."""
    layers = config.decoder_layers
    every = [[layer, head] for layer in range(layers) for head in range(config.decoder_attention_heads)]
    return (
        listed if listed and all(head in every for head in listed) else [one for one in every if one[0] >= layers // 2]
    )


class Whisper:
    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            network = transformers.WhisperForConditionalGeneration.from_pretrained(
                folder, local_files_only=True, use_safetensors=True, dtype=_number_type()
            )
            self.features = transformers.WhisperFeatureExtractor.from_pretrained(folder, local_files_only=True)
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            settings = json.loads((folder / "generation_config.json").read_bytes())
            self.alignment_heads = _alignment_heads(settings.get("alignment_heads") or [], network.config)
        except Exception as error:  # each of the three libraries has its own
            raise CnvizError(f"{folder} does not hold a whole Whisper model ({error!r})") from error
        self.network: Any = network.model.eval().requires_grad_(False)
        self.languages: dict[str, int] = {
            name.strip("<|>"): token for name, token in settings.get("lang_to_id", {}).items()
        }
        """Empty for a model that knows only English."""
        self.end, self.start = self.special("endoftext"), self.special("startoftranscript")
        self.no_speech = self.special("notimestamps") - 1  # its name differs between models
        pieces = self.tokenizer.decode_batch([[token] for token in range(self.end)])
        self.signs = torch.tensor([not all(map(_is_in_words, piece)) or "--" in piece for piece in pieces] + [False])
        self.signs[self.encode(" -") + self.encode(" '")] = True
        self.digits = torch.tensor([any(map(str.isdigit, piece)) for piece in pieces] + [False])

    def special(self, name: str) -> int:
        return self.tokenizer.encode(f"<|{name}|>", add_special_tokens=False).ids[0]

    def encode(self, text: str) -> list[int]:
        return [token for token in self.tokenizer.encode(text, add_special_tokens=False).ids if token < self.end]

    def hear(self, samples: Floats) -> list[_Memory]:
        """What each layer of the decoder attends to in up to 30 seconds of sound."""
        spectrum = self.features(samples, sampling_rate=RATE, return_tensors="pt").input_features
        return self.remember(self.network.encoder(spectrum.to(self.network.dtype)).last_hidden_state[0])

    def remember(self, sound: Tensor) -> list[_Memory]:
        return [_memory(layer.encoder_attn, sound) for layer in self.network.decoder.layers]


class Decoder:
    """The state of one search. Every token read is kept once, and a mask says which of them each beam descends from."""

    def __init__(self, whisper: Whisper, sound: list[_Memory], samples: int) -> None:
        self.whisper, self.sound, self.frames = whisper, sound, samples // FRAME
        self.past = [(keys[:, :0], values[:, :0]) for keys, values in sound]
        self.sees = torch.ones(1, 0, dtype=torch.bool)
        self.position = 0
        self.attention = torch.zeros(0)
        """Where each beam listened for its next token: beams by alignment heads by frames."""

    def read(self, tokens: list[int]) -> Tensor:
        """Read some tokens on the only beam, and give the logits of the next."""
        size = len(tokens)
        sees = torch.ones(size, self.position + size, dtype=torch.bool).tril(self.position)
        logits = self._run(tokens, torch.arange(size) + self.position, sees, slice(-1, None))
        self.position += size
        return logits

    def branch(self, parents: list[int], tokens: list[int]) -> Tensor:
        """Make new beams, each an old one and one more token, and give the logits of their next tokens."""
        sees = torch.cat([self.sees[parents], torch.eye(len(tokens), dtype=torch.bool)], dim=1)
        logits = self._run(tokens, torch.tensor([self.position]), sees, slice(None))
        self.position += 1
        return logits

    def _run(self, tokens: list[int], positions: Tensor, sees: Tensor, beams: slice) -> Tensor:
        decoder, listened = self.whisper.network.decoder, []
        state = decoder.embed_tokens.weight[tokens] + decoder.embed_positions.weight[positions]
        for number, layer in enumerate(decoder.layers):
            normal, own = layer.self_attn_layer_norm(state), layer.self_attn
            (keys, values), (new_keys, new_values) = self.past[number], _memory(own, normal)
            self.past[number] = torch.cat([keys, new_keys], dim=1), torch.cat([values, new_values], dim=1)
            state = state + _attend(own, _heads(own, own.q_proj(normal)), self.past[number], sees)

            cross = layer.encoder_attn
            queries = _heads(cross, cross.q_proj(layer.encoder_attn_layer_norm(state)))
            state = state + _attend(cross, queries, self.sound[number])
            if heads := [head for place, head in self.whisper.alignment_heads if place == number]:
                keys = self.sound[number][0][heads, : self.frames].float()
                listened.append((queries[heads, beams].float() @ keys.mT * cross.head_dim**-0.5).softmax(-1))
            state = state + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(state))))
        self.sees, self.attention = sees[beams], torch.cat(listened).transpose(0, 1)
        return (decoder.embed_tokens.weight @ decoder.layer_norm(state[beams]).T).T.float().contiguous()


def _heads(attention: Any, rows: Tensor) -> Tensor:
    return rows.view(len(rows), attention.num_heads, -1).transpose(0, 1).contiguous()


def _memory(attention: Any, rows: Tensor) -> _Memory:
    return _heads(attention, attention.k_proj(rows)), _heads(attention, attention.v_proj(rows))


def _attend(attention: Any, queries: Tensor, memory: _Memory, sees: Tensor | None = None) -> Tensor:
    mixed = torch.nn.functional.scaled_dot_product_attention(queries[None], memory[0][None], memory[1][None], sees)
    return attention.out_proj(mixed[0].transpose(0, 1).flatten(1))


def _is_in_words(letter: str) -> bool:
    """A token may hold part of a letter, which decodes as the replacement character."""
    return unicodedata.category(letter)[0] in "LMN" or letter in " '-\ufffd"
