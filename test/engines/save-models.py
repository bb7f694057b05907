"""Has transformers and PEFT themselves save models and adapters, so that the layouts are theirs and not ours.

Standard input: [{base, folder, classifier?, addedTokens?, lora?}]. Without `lora`, the base is only saved again.
"""

import json
import sys
from pathlib import Path

import peft
import torch
import transformers

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

for job in json.load(sys.stdin):
    torch.manual_seed(1)
    base, folder = Path(job["base"]), Path(job["folder"])
    config = json.loads((base / "config.json").read_text())
    kind = transformers.AutoModelForTokenClassification if job.get("classifier") else getattr(transformers, config["architectures"][0])
    model = kind.from_pretrained(base, dtype=torch.float32)
    tokenizer = transformers.Qwen2Tokenizer.from_pretrained(base)
    if "addedTokens" in job:
        tokenizer.add_special_tokens({"extra_special_tokens": job["addedTokens"]}, replace_extra_special_tokens=False)
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        tokenizer.save_pretrained(folder)
    if "lora" in job:
        if job["lora"].get("trainable_token_indices") == "added":
            job["lora"]["trainable_token_indices"] = tokenizer.convert_tokens_to_ids(["Yes", *job["addedTokens"]])
        model = peft.get_peft_model(model, peft.LoraConfig(**job["lora"]))
        # In place of training.
        with torch.no_grad():
            for parameter in model.parameters():
                if parameter.requires_grad:
                    parameter += 0.05 * torch.randn_like(parameter)
    elif (base / "processor_config.json").exists() or (base / "preprocessor_config.json").exists():
        transformers.AutoProcessor.from_pretrained(base).save_pretrained(folder)
    else:
        tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
