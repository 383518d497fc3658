# scripts/dist sets the variables, and stages the files.
name: waterbear
arch: ${ARCH}
version: ${VERSION}
section: utils
maintainer: The waterbear authors
description: Keeps Claude Code agents alive, in the same conversation
license: MIT
depends: [tmux (>= 3.2), git]
contents:
  - { src: waterbear, dst: /usr/bin/waterbear }
  - { src: waterbear.1.gz, dst: /usr/share/man/man1/waterbear.1.gz }
  - { src: completions/waterbear.bash, dst: /usr/share/bash-completion/completions/waterbear }
  - { src: completions/waterbear.zsh, dst: /usr/share/zsh/vendor-completions/_waterbear }
  - { src: completions/waterbear.fish, dst: /usr/share/fish/vendor_completions.d/waterbear.fish }
  - { src: LICENSE, dst: /usr/share/doc/waterbear/copyright }
  - { src: README.md, dst: /usr/share/doc/waterbear/README.md }
  - { src: docs, dst: /usr/share/doc/waterbear/docs, type: tree }
