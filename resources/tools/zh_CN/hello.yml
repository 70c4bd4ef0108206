name: hello
description: 向某人问好。请在这里写明工具的用途，以及模型该在什么时候调用它。
# read-only: true      # 经你批准后，VS Code 运行此工具时不再询问。
# timeout-minutes: 10
inputs:
  who:
    description: 向谁问好。
    required: true
    # code: true # 仅用于本就要执行的文本。不加此项时，用到 eval、sh -c、make 等的工具只接受单个普通单词。
  times:
    description: 重复几次。
    type: number # 可选 string、number、boolean，或 choice（需用 options 列出选项）
    default: 1
runs:
  using: composite
  steps:
    - shell: python # 也可以用 bash、sh、pwsh、powershell、cmd、node、bun
      run: |
        for _ in range(${{ inputs.times }}):
            print("你好，${{ inputs.who }}！")
