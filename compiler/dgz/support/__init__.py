"""The Z-code that stories link: hand-written routines in the notation of dgz.zcode.zasm."""
