apiVersion: v2
name: surefoot
description: Checks player movement for Unreal Engine games
type: application
version: 0.1.0
appVersion: 0.1.0
# The image has no `sleep`, so the pause before stopping is the kubelet's own, which came with 1.30.
kubeVersion: ">=1.30.0-0"
