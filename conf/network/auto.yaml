name: auto
description: The spectral basis while it converges fast, then patches, or a densenet where none apply
methods: [collocation]
spectral: {most_parameters: 7000, gigaflops: 2000}
patches: {gigaflops: 1000}
densenet: {width: 12, depth: 3, gain: 0.5, per_region: true, grow: true}
