<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
  <context>
    <name>Addi</name>
    <message>
      <source>(blank)</source>
      <translation>（空）</translation>
    </message>
    <message>
      <source>--model needs --client. In VS Code, pick the model in Chat.</source>
      <translation>--model 需与 --client 一起使用。VS Code 的模型请在聊天中选择。</translation>
    </message>
    <message>
      <source>1 model selected</source>
      <translation>已选择 1 个模型</translation>
    </message>
    <message>
      <source>1 request</source>
      <translation>1 次请求</translation>
    </message>
    <message>
      <source>1 tool</source>
      <translation>1 个工具</translation>
    </message>
    <message>
      <source>? marks requests without a price</source>
      <translation>? 表示有请求未定价</translation>
    </message>
    <message>
      <source>A call to {tool} was cut off by the output limit</source>
      <translation>{tool} 的调用因达到输出上限而被截断</translation>
    </message>
    <message>
      <source>A call to {tool} was printed as text</source>
      <translation>模型把 {tool} 的调用写成了普通文本</translation>
    </message>
    <message>
      <source>A change takes effect when the agent next starts. Its login is never touched.</source>
      <translation>更改在智能体下次启动时生效，不影响登录状态。</translation>
    </message>
    <message>
      <source>A command has from 1 to {most} characters.</source>
      <translation>命令长度须为 1 到 {most} 个字符。</translation>
    </message>
    <message>
      <source>A file holds one tool. Move this one to a file of its own.</source>
      <translation>一个文件只能定义一个工具。请把这个工具移到单独的文件中。</translation>
    </message>
    <message>
      <source>A function tag (Qwen3-Coder, Llama)</source>
      <translation>function 标签（Qwen3-Coder、Llama）</translation>
    </message>
    <message>
      <source>A key must be text.</source>
      <translation>键必须是文本。</translation>
    </message>
    <message>
      <source>A label can have at most {most} characters.</source>
      <translation>标签最多 {most} 个字符。</translation>
    </message>
    <message>
      <source>A label is saved in clear, so it cannot hold a key.</source>
      <translation>标签以明文保存，不能包含密钥。</translation>
    </message>
    <message>
      <source>A lasting approval covers: {scopes}</source>
      <translation>授权范围：{scopes}</translation>
    </message>
    <message>
      <source>A message can hold {count} images.</source>
      <translation>一条消息最多包含 {count} 张图片。</translation>
    </message>
    <message>
      <source>A message can insert {count} files.</source>
      <translation>一条消息最多插入 {count} 个文件。</translation>
    </message>
    <message>
      <source>A misspelt call was taken for one to {tool}</source>
      <translation>工具名写错了，已按 {tool} 处理</translation>
    </message>
    <message>
      <source>A model on your own server costs nothing.</source>
      <translation>模型运行在你自己的服务器上，不产生费用。</translation>
    </message>
    <message>
      <source>A plan is not billed by the token.</source>
      <translation>套餐不按 token 计费。</translation>
    </message>
    <message>
      <source>A provider can have at most {most} keys.</source>
      <translation>每个提供商最多可有 {most} 个密钥。</translation>
    </message>
    <message>
      <source>A proxy address must start with http://, https:// or socks5://.</source>
      <translation>代理地址须以 http://、https:// 或 socks5:// 开头。</translation>
    </message>
    <message>
      <source>A proxy hides where {host} leads (fake-IP mode), so only its https pages are fetched.</source>
      <translation>代理（fake-IP 模式）隐藏了 {host} 的真实地址，因此只能获取它的 https 页面。</translation>
    </message>
    <message>
      <source>A request with the output limit of {limit:,} is accepted.</source>
      <translation>提供商接受 {limit:,} 的输出上限。</translation>
    </message>
    <message>
      <source>A required input is missing: {names}</source>
      <translation>缺少必填输入：{names}</translation>
    </message>
    <message>
      <source>A shell with arguments needs {{0}} where the script's path goes.</source>
      <translation>带参数的 shell 需要用 {{0}} 标明脚本路径的位置。</translation>
    </message>
    <message>
      <source>A sorted list cannot be reordered.</source>
      <translation>列表已排序，无法手动调整顺序。</translation>
    </message>
    <message>
      <source>A step has either run or uses.</source>
      <translation>每个步骤必须有 run 或 uses，且只能有其一。</translation>
    </message>
    <message>
      <source>A tool call in tags (Hermes, Qwen)</source>
      <translation>标签中的工具调用（Hermes、Qwen）</translation>
    </message>
    <message>
      <source>A tool file may have up to {limit} KB.</source>
      <translation>工具文件不能超过 {limit} KB。</translation>
    </message>
    <message>
      <source>A tool needs runs, with using: composite and a list of steps under it.</source>
      <translation>工具需要 runs，其下要有 using: composite 和 steps 列表。</translation>
    </message>
    <message>
      <source>API key</source>
      <translation>API 密钥</translation>
    </message>
    <message>
      <source>API key {number}</source>
      <translation>API 密钥 {number}</translation>
    </message>
    <message>
      <source>Action</source>
      <translation>处理方式</translation>
    </message>
    <message>
      <source>Actions are nested over {limit} levels deep.</source>
      <translation>action 的嵌套超过了 {limit} 层。</translation>
    </message>
    <message>
      <source>Activity</source>
      <translation>活动</translation>
    </message>
    <message>
      <source>Add</source>
      <translation>添加</translation>
    </message>
    <message>
      <source>Add a description: it is how a model knows when to use this tool.</source>
      <translation>请添加 description：模型靠它判断何时使用此工具。</translation>
    </message>
    <message>
      <source>Add a model first</source>
      <translation>请先添加模型</translation>
    </message>
    <message>
      <source>Add a model first, then try it here.</source>
      <translation>请先添加模型，然后在这里试用。</translation>
    </message>
    <message>
      <source>Add a provider</source>
      <translation>添加提供商</translation>
    </message>
    <message>
      <source>Add a ready pattern</source>
      <translation>添加常用正则</translation>
    </message>
    <message>
      <source>Add another key</source>
      <translation>再添加一个密钥</translation>
    </message>
    <message>
      <source>Add another model first</source>
      <translation>请先添加其他模型</translation>
    </message>
    <message>
      <source>Add fallback</source>
      <translation>添加备用模型</translation>
    </message>
    <message>
      <source>Add fallback…</source>
      <translation>添加备用模型…</translation>
    </message>
    <message>
      <source>Add model</source>
      <translation>添加模型</translation>
    </message>
    <message>
      <source>Add models</source>
      <translation>添加模型</translation>
    </message>
    <message>
      <source>Add provider</source>
      <translation>添加提供商</translation>
    </message>
    <message>
      <source>Add workspace…</source>
      <translation>添加工作区…</translation>
    </message>
    <message>
      <source>Added</source>
      <translation>已添加</translation>
    </message>
    <message>
      <source>Added a fallback to {what}.</source>
      <translation>已为 {what} 添加备用模型。</translation>
    </message>
    <message>
      <source>Added to Addi's own system prompt.</source>
      <translation>会附加在 Addi 自带的系统提示词之后。</translation>
    </message>
    <message>
      <source>Added {what}.</source>
      <translation>已添加 {what}。</translation>
    </message>
    <message>
      <source>Addi answers only programs on this computer.</source>
      <translation>Addi 只响应本机上的程序。</translation>
    </message>
    <message>
      <source>Addi did not answer at {url} ({cause}). A firewall or a security program may be in the way.</source>
      <translation>Addi 在 {url} 没有响应（{cause}）。可能是防火墙或安全软件拦截了连接。</translation>
    </message>
    <message>
      <source>Addi does not fetch remote actions or Docker images. Copy {name} into the workspace, and name it as ./folder.</source>
      <translation>Addi 不会下载远程 action 或 Docker 镜像。请把 {name} 复制到工作区，再以 ./folder 的形式引用。</translation>
    </message>
    <message>
      <source>Addi failed unexpectedly ({cause}), and could not log the details. {problem}</source>
      <translation>Addi 意外出错（{cause}），且详情未能写入日志。{problem}</translation>
    </message>
    <message>
      <source>Addi failed unexpectedly ({cause}). The log has the details.</source>
      <translation>Addi 遇到意外错误（{cause}），详情见日志。</translation>
    </message>
    <message>
      <source>Addi has no model to offer yet. Add one on the Models page first.</source>
      <translation>Addi 还没有可用的模型。请先在“模型”页添加。</translation>
    </message>
    <message>
      <source>Addi has no model with the id {id}. Add it, or pick one that Addi lists.</source>
      <translation>Addi 中没有 ID 为 {id} 的模型。请添加该模型，或改选 Addi 列出的模型。</translation>
    </message>
    <message>
      <source>Addi has no such route. Its base URL is {url}.</source>
      <translation>Addi 没有这个接口。基础 URL 为 {url}。</translation>
    </message>
    <message>
      <source>Addi is already running (process {pid}). Stop it first.</source>
      <translation>Addi 已在运行（进程 {pid}），请先将其停止。</translation>
    </message>
    <message>
      <source>Addi is not running. It will serve at {url}.</source>
      <translation>Addi 未运行。启动后的服务地址为 {url}。</translation>
    </message>
    <message>
      <source>Addi is paused. Resume it from its tray icon or window.</source>
      <translation>Addi 已暂停。请通过托盘图标或窗口恢复服务。</translation>
    </message>
    <message>
      <source>Addi is running at {url} (process {pid}).</source>
      <translation>Addi 正在 {url} 上运行（进程 {pid}）。</translation>
    </message>
    <message>
      <source>Addi no longer offers {model}. Choose another model.</source>
      <translation>Addi 中已没有可用的 {model}，请换一个模型。</translation>
    </message>
    <message>
      <source>Addi paused</source>
      <translation>Addi 已暂停</translation>
    </message>
    <message>
      <source>Addi returns one choice for each request, so n must be 1.</source>
      <translation>Addi 每次请求只返回一个结果，因此 n 必须为 1。</translation>
    </message>
    <message>
      <source>Addi runs only using: composite, not Docker or Node actions. This file has: {using}</source>
      <translation>Addi 只运行 using: composite，不运行 Docker 或 Node action。此文件写的是：{using}</translation>
    </message>
    <message>
      <source>Addi serves without a window.</source>
      <translation>Addi 将在后台运行，不显示窗口。</translation>
    </message>
    <message>
      <source>Addi's entry is out of date. Press Connect to update it.</source>
      <translation>Addi 写入的配置已过期，请点击“连接”更新。</translation>
    </message>
    <message>
      <source>Addi's models in VS Code</source>
      <translation>VS Code 中的 Addi 模型</translation>
    </message>
    <message>
      <source>Advanced</source>
      <translation>高级</translation>
    </message>
    <message>
      <source>After connecting VS Code</source>
      <translation>连接 VS Code 之后</translation>
    </message>
    <message>
      <source>After {seconds} s: {cause}</source>
      <translation>等待 {seconds} 秒后：{cause}</translation>
    </message>
    <message>
      <source>Agent</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>All</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>All other changes have been merged. What you choose here applies on every computer.</source>
      <translation>其他修改均已合并。这里的选择会同步到每台电脑。</translation>
    </message>
    <message>
      <source>All that is kept</source>
      <translation>全部记录</translation>
    </message>
    <message>
      <source>Allow</source>
      <translation>允许</translation>
    </message>
    <message>
      <source>Allow in this chat</source>
      <translation>本次聊天中允许</translation>
    </message>
    <message>
      <source>Allow once</source>
      <translation>允许本次</translation>
    </message>
    <message>
      <source>Allow writing</source>
      <translation>允许写入</translation>
    </message>
    <message>
      <source>Allow writing and continue</source>
      <translation>允许写入并继续</translation>
    </message>
    <message>
      <source>Already here</source>
      <translation>已存在</translation>
    </message>
    <message>
      <source>Also replace the typed limits that differ ({count})</source>
      <translation>同时用检测结果替换手动填写的上限（{count} 项）</translation>
    </message>
    <message>
      <source>Always allow</source>
      <translation>始终允许</translation>
    </message>
    <message>
      <source>Always send an output limit</source>
      <translation>始终发送输出上限</translation>
    </message>
    <message>
      <source>Always stream</source>
      <translation>始终使用流式传输</translation>
    </message>
    <message>
      <source>An API key</source>
      <translation>API 密钥</translation>
    </message>
    <message>
      <source>An argument cannot name the shell. Give that input the type choice.</source>
      <translation>不能用参数指定 shell。请把该输入的类型设为 choice。</translation>
    </message>
    <message>
      <source>An earlier save is still under way, and may be waiting for you to unlock the system keyring. Try again once it is done.</source>
      <translation>上一次保存尚未完成，可能正在等你解锁系统密钥环。请在它完成后重试。</translation>
    </message>
    <message>
      <source>An expression builds over {limit} characters.</source>
      <translation>表达式生成的文本超过了 {limit} 个字符。</translation>
    </message>
    <message>
      <source>An expression ends too early.</source>
      <translation>表达式不完整。</translation>
    </message>
    <message>
      <source>An expression has over {limit} characters.</source>
      <translation>表达式超过了 {limit} 个字符。</translation>
    </message>
    <message>
      <source>An expression has the unexpected symbol {symbol}</source>
      <translation>表达式中有意外的符号 {symbol}</translation>
    </message>
    <message>
      <source>An expression is nested over {limit} levels deep.</source>
      <translation>表达式的嵌套超过了 {limit} 层。</translation>
    </message>
    <message>
      <source>An expression is not closed: {text}</source>
      <translation>表达式没有闭合：{text}</translation>
    </message>
    <message>
      <source>An import has added {name} again. Undo that import first.</source>
      <translation>一次导入已重新添加了 {name}。请先撤销那次导入。</translation>
    </message>
    <message>
      <source>An input of type choice, and no other, has a list of options.</source>
      <translation>choice 类型的输入必须有 options 列表，其他类型则不能有。</translation>
    </message>
    <message>
      <source>An invoke tag (DeepSeek, MiniMax)</source>
      <translation>invoke 标签（DeepSeek、MiniMax）</translation>
    </message>
    <message>
      <source>An output limit of {low:,} was accepted, and one of {high:,} refused.</source>
      <translation>输出上限 {low:,} 被接受，{high:,} 被拒绝。</translation>
    </message>
    <message>
      <source>Another model describes each image, and its words take the image's place.</source>
      <translation>先由另一个模型把图片转成文字描述，再发给不支持视觉的模型。</translation>
    </message>
    <message>
      <source>Another program keeps changing Addi's entry in {path}. Quit any other Addi, then press Connect.</source>
      <translation>有其他程序在反复修改 {path} 中的 Addi 条目。请退出其他 Addi，再点击“连接”。</translation>
    </message>
    <message>
      <source>Another program keeps writing {path}. Try again in a moment.</source>
      <translation>另一个程序正在不断写入 {path}，请稍后重试。</translation>
    </message>
    <message>
      <source>Another version of the config could not be merged. It is kept as {path}.</source>
      <translation>有一份配置无法合并，已另存为 {path}。</translation>
    </message>
    <message>
      <source>Answer with addi models --accept [MODEL…] or addi models --decline.</source>
      <translation>运行 addi models --accept [MODEL…] 接受，或运行 addi models --decline 拒绝。</translation>
    </message>
    <message>
      <source>Answered in {ms:,} ms.</source>
      <translation>响应耗时 {ms:,} 毫秒。</translation>
    </message>
    <message>
      <source>Any model from any provider in VS Code's Copilot Chat. With no command, opens the app.</source>
      <translation>在 VS Code 的 Copilot Chat 中使用任意提供商的任意模型。不带命令时打开应用。</translation>
    </message>
    <message>
      <source>Any model in Copilot Chat</source>
      <translation>在 Copilot Chat 中使用任意模型</translation>
    </message>
    <message>
      <source>Any tool call tag</source>
      <translation>任意工具调用标签</translation>
    </message>
    <message>
      <source>Apply sorting to</source>
      <translation>排序范围</translation>
    </message>
    <message>
      <source>Approve</source>
      <translation>批准</translation>
    </message>
    <message>
      <source>Approved as read-only: it runs without asking, until its file changes.</source>
      <translation>已批准为只读工具：只要文件不变，运行前就不再询问。</translation>
    </message>
    <message>
      <source>Arguments</source>
      <translation>参数</translation>
    </message>
    <message>
      <source>As of {time}</source>
      <translation>更新于 {time}</translation>
    </message>
    <message>
      <source>As the provider spells it</source>
      <translation>与提供商的写法一致</translation>
    </message>
    <message>
      <source>As the type implies</source>
      <translation>按类型自动选择</translation>
    </message>
    <message>
      <source>Ask</source>
      <translation>问答</translation>
    </message>
    <message>
      <source>Ask anything. @ inserts a file, and Shift+Enter starts a new line.</source>
      <translation>输入问题。用 @ 插入文件，按 Shift+Enter 换行。</translation>
    </message>
    <message>
      <source>Ask for JSON in words</source>
      <translation>改用提示词要求输出 JSON</translation>
    </message>
    <message>
      <source>Ask for a tool in words instead of forcing it</source>
      <translation>改用提示词要求调用工具，不强制调用</translation>
    </message>
    <message>
      <source>Ask for thinking of type {value}</source>
      <translation>请求 {value} 类型的思考</translation>
    </message>
    <message>
      <source>Ask in words for a tool, or for none</source>
      <translation>用提示词指明是否调用工具</translation>
    </message>
    <message>
      <source>Ask mode has only read-only tools.</source>
      <translation>问答模式只提供只读工具。</translation>
    </message>
    <message>
      <source>Asked to think, the model did not.</source>
      <translation>已要求思考，但模型没有思考。</translation>
    </message>
    <message>
      <source>Asked twice to call a tool, the model answered “{words}”.</source>
      <translation>两次要求调用工具，模型都没有调用，而是回复“{words}”。</translation>
    </message>
    <message>
      <source>Asking {provider} for its models…</source>
      <translation>正在获取 {provider} 的模型…</translation>
    </message>
    <message>
      <source>Asking…</source>
      <translation>查询中…</translation>
    </message>
    <message>
      <source>Assistant</source>
      <translation>助手</translation>
    </message>
    <message>
      <source>Assumed for a model whose own limits are not known.</source>
      <translation>不知道模型的实际上限时，使用以下数值。</translation>
    </message>
    <message>
      <source>Attempt</source>
      <translation>尝试</translation>
    </message>
    <message>
      <source>Attempts</source>
      <translation>尝试记录</translation>
    </message>
    <message>
      <source>Average seconds</source>
      <translation>平均耗时（秒）</translation>
    </message>
    <message>
      <source>Azure does not list your deployments. Enter their names from the Azure portal, one on each line. A deployment named after its model gets that model's limits and abilities.</source>
      <translation>Azure 不会列出你的部署。请按 Azure 门户中的部署名称填写，每行一个。部署与模型同名时，会自动获得该模型的上限和能力。</translation>
    </message>
    <message>
      <source>Back to the latest</source>
      <translation>回到最新</translation>
    </message>
    <message>
      <source>Balance</source>
      <translation>余额</translation>
    </message>
    <message>
      <source>Base URL</source>
      <translation>基础 URL</translation>
    </message>
    <message>
      <source>Blank for the system's proxy, “direct” for none, or an http:// or socks5:// address.</source>
      <translation>留空使用系统代理，填“direct”不使用代理，也可填写 http:// 或 socks5:// 地址。</translation>
    </message>
    <message>
      <source>Blank: tool_call and function_call tags</source>
      <translation>留空则匹配 tool_call 和 function_call 标签</translation>
    </message>
    <message>
      <source>Built-in</source>
      <translation>内置</translation>
    </message>
    <message>
      <source>Built-in tools serve the Chat page. Most are off for MCP, since VS Code has its own.</source>
      <translation>内置工具供“聊天”页使用。VS Code 自带同类工具，所以大多默认不对 MCP 开放。</translation>
    </message>
    <message>
      <source>But no VS Code is connected yet. Press Connect.</source>
      <translation>但还没有连接任何 VS Code。请点击“连接”。</translation>
    </message>
    <message>
      <source>But {editor} needs attention: see above.</source>
      <translation>但 {editor} 需要处理，详见上方。</translation>
    </message>
    <message>
      <source>By client</source>
      <translation>按客户端</translation>
    </message>
    <message>
      <source>By day</source>
      <translation>每日</translation>
    </message>
    <message>
      <source>By hand</source>
      <translation>手动</translation>
    </message>
    <message>
      <source>By hour</source>
      <translation>每小时</translation>
    </message>
    <message>
      <source>By model</source>
      <translation>按模型</translation>
    </message>
    <message>
      <source>By provider</source>
      <translation>按提供商</translation>
    </message>
    <message>
      <source>Cache hit rate</source>
      <translation>缓存命中率</translation>
    </message>
    <message>
      <source>Cache hits</source>
      <translation>缓存命中</translation>
    </message>
    <message>
      <source>Cached</source>
      <translation>缓存</translation>
    </message>
    <message>
      <source>Cached tokens</source>
      <translation>缓存 token</translation>
    </message>
    <message>
      <source>Call</source>
      <translation>调用</translation>
    </message>
    <message>
      <source>Calls Addi as VS Code does, and asks this model for one word. That costs a few tokens.</source>
      <translation>模拟 VS Code 向 Addi 发一次请求，让此模型回复一个词，会消耗少量 token。</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Cancel editing</source>
      <translation>取消编辑</translation>
    </message>
    <message>
      <source>Cancelled</source>
      <translation>已取消</translation>
    </message>
    <message>
      <source>Cannot start {program}: {cause}</source>
      <translation>无法启动 {program}：{cause}</translation>
    </message>
    <message>
      <source>Cannot use {path}: {cause}</source>
      <translation>无法使用 {path}：{cause}</translation>
    </message>
    <message>
      <source>Capabilities</source>
      <translation>能力</translation>
    </message>
    <message>
      <source>Capture bodies</source>
      <translation>捕获请求内容</translation>
    </message>
    <message>
      <source>Catalogue</source>
      <translation>模型目录</translation>
    </message>
    <message>
      <source>Catalogue of public models</source>
      <translation>公开模型目录</translation>
    </message>
    <message>
      <source>Change API key…</source>
      <translation>更改 API 密钥…</translation>
    </message>
    <message>
      <source>Change {scope}</source>
      <translation>修改 {scope}</translation>
    </message>
    <message>
      <source>Changed</source>
      <translation>有变化</translation>
    </message>
    <message>
      <source>Changed fields: {names}</source>
      <translation>有变化的字段：{names}</translation>
    </message>
    <message>
      <source>Changed models: {names}</source>
      <translation>有变化的模型：{names}</translation>
    </message>
    <message>
      <source>Changed on two computers</source>
      <translation>两台电脑上的修改有冲突</translation>
    </message>
    <message>
      <source>Changed on two computers at once: {fields}. Both values are kept until you choose.</source>
      <translation>两台电脑同时修改了：{fields}。在你选择之前，两个值都会保留。</translation>
    </message>
    <message>
      <source>Changed: {paths}</source>
      <translation>已修改：{paths}</translation>
    </message>
    <message>
      <source>Chart</source>
      <translation>图表</translation>
    </message>
    <message>
      <source>Chat</source>
      <translation>聊天</translation>
    </message>
    <message>
      <source>Chat is waiting for your approval.</source>
      <translation>聊天中有操作等待你批准。</translation>
    </message>
    <message>
      <source>Chat settings</source>
      <translation>聊天设置</translation>
    </message>
    <message>
      <source>Check each address: your prompts and that provider's key will be sent there.</source>
      <translation>请核对每个地址：你的提示词和该提供商的密钥都会发往那里。</translation>
    </message>
    <message>
      <source>Check the API key, and that it belongs to this address and region.</source>
      <translation>请检查 API 密钥，并确认它属于此地址和地区。</translation>
    </message>
    <message>
      <source>Check the model id, and that your account may use this model.</source>
      <translation>请检查模型 ID，并确认账户有权使用该模型。</translation>
    </message>
    <message>
      <source>Check the provider's address and protocol. Many addresses end in /v1.</source>
      <translation>请检查提供商的地址和协议。许多地址以 /v1 结尾。</translation>
    </message>
    <message>
      <source>Choose a copy of models.dev's api.json</source>
      <translation>选择从 models.dev 下载的 api.json</translation>
    </message>
    <message>
      <source>Choose a folder</source>
      <translation>选择文件夹</translation>
    </message>
    <message>
      <source>Choose a folder…</source>
      <translation>选择文件夹…</translation>
    </message>
    <message>
      <source>Choose a model</source>
      <translation>选择模型</translation>
    </message>
    <message>
      <source>Choose a password for the file. It cannot be opened without it.</source>
      <translation>请为文件设置密码，忘记密码将无法打开。</translation>
    </message>
    <message>
      <source>Choose…</source>
      <translation>选择…</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清空</translation>
    </message>
    <message>
      <source>Clear all statistics? Providers, keys and chats stay.</source>
      <translation>要清空所有统计数据吗？提供商、密钥和聊天记录不受影响。</translation>
    </message>
    <message>
      <source>Clear all statistics…</source>
      <translation>清空全部统计…</translation>
    </message>
    <message>
      <source>Client</source>
      <translation>客户端</translation>
    </message>
    <message>
      <source>Client receives</source>
      <translation>客户端收到</translation>
    </message>
    <message>
      <source>Clients</source>
      <translation>客户端</translation>
    </message>
    <message>
      <source>Clients ask for it as {id}</source>
      <translation>客户端中的模型 ID：{id}</translation>
    </message>
    <message>
      <source>Coming from the Addi extension or another computer?</source>
      <translation>之前用过 Addi 扩展，或刚换了电脑？</translation>
    </message>
    <message>
      <source>Companion extension</source>
      <translation>配套扩展</translation>
    </message>
    <message>
      <source>Config file</source>
      <translation>配置文件</translation>
    </message>
    <message>
      <source>Connect</source>
      <translation>连接</translation>
    </message>
    <message>
      <source>Connect a client</source>
      <translation>连接客户端</translation>
    </message>
    <message>
      <source>Connect gives a client your models and tools, and keeps them current. Disconnect undoes it.</source>
      <translation>连接后，客户端即可使用你的模型和工具，并自动保持同步；断开连接会还原它的配置。</translation>
    </message>
    <message>
      <source>Connected</source>
      <translation>已连接</translation>
    </message>
    <message>
      <source>Connected editors are updated. Run Reload Window in them afterwards.</source>
      <translation>已连接的编辑器会随之更新，之后请在其中执行“重新加载窗口”。</translation>
    </message>
    <message>
      <source>Connected {name}, with {model}. Restart it if it is running.</source>
      <translation>已连接 {name}，模型为 {model}。如果它正在运行，请重新启动。</translation>
    </message>
    <message>
      <source>Connected {path}. In VS Code, run Reload Window.</source>
      <translation>已连接 {path}。请在 VS Code 中执行“重新加载窗口”。</translation>
    </message>
    <message>
      <source>Connected, with {model}</source>
      <translation>已连接，模型为 {model}</translation>
    </message>
    <message>
      <source>Connection</source>
      <translation>连接</translation>
    </message>
    <message>
      <source>Connect…</source>
      <translation>连接…</translation>
    </message>
    <message>
      <source>Context window</source>
      <translation>上下文窗口</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Copied {what} to {provider}.</source>
      <translation>已将 {what} 复制到 {provider}。</translation>
    </message>
    <message>
      <source>Copilot's agent prompt alone takes about {needed:,} tokens, and this model has room for {room:,}. Give it a larger context window, or use it without tools.</source>
      <translation>仅 Copilot 的智能体提示词就约占 {needed:,} token，而此模型只能容纳 {room:,} 个。请加大上下文窗口，或不带工具使用。</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Copy as curl</source>
      <translation>复制为 curl 命令</translation>
    </message>
    <message>
      <source>Copy code</source>
      <translation>复制代码</translation>
    </message>
    <message>
      <source>Copy diagnostics</source>
      <translation>复制诊断信息</translation>
    </message>
    <message>
      <source>Copy model id</source>
      <translation>复制模型 ID</translation>
    </message>
    <message>
      <source>Copy reply</source>
      <translation>复制回复</translation>
    </message>
    <message>
      <source>Copy the base URL</source>
      <translation>复制基础 URL</translation>
    </message>
    <message>
      <source>Copy the local token</source>
      <translation>复制本地令牌</translation>
    </message>
    <message>
      <source>Copy to another provider</source>
      <translation>复制到其他提供商</translation>
    </message>
    <message>
      <source>Copy to another provider…</source>
      <translation>复制到其他提供商…</translation>
    </message>
    <message>
      <source>Copy to…</source>
      <translation>复制到…</translation>
    </message>
    <message>
      <source>Copy {name}</source>
      <translation>复制{name}</translation>
    </message>
    <message>
      <source>Cost</source>
      <translation>费用</translation>
    </message>
    <message>
      <source>Cost today</source>
      <translation>今日费用</translation>
    </message>
    <message>
      <source>Create</source>
      <translation>创建</translation>
    </message>
    <message>
      <source>Currency</source>
      <translation>货币</translation>
    </message>
    <message>
      <source>Cut to {count:,}, to fit the window.</source>
      <translation>受上下文窗口限制，实际按 {count:,} 计。</translation>
    </message>
    <message>
      <source>Dangerous. {reason}</source>
      <translation>危险：{reason}</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>DashScope (China)</source>
      <translation>阿里云百炼（中国）</translation>
    </message>
    <message>
      <source>DashScope (international)</source>
      <translation>阿里云百炼（国际）</translation>
    </message>
    <message>
      <source>DashScope Coding Plan (China)</source>
      <translation>阿里云百炼 Coding Plan（中国）</translation>
    </message>
    <message>
      <source>DashScope Coding Plan (international)</source>
      <translation>阿里云百炼 Coding Plan（国际）</translation>
    </message>
    <message>
      <source>Date: {date}. Providers: {count}.</source>
      <translation>日期：{date}，共 {count} 个提供商。</translation>
    </message>
    <message>
      <source>Days that requests stay on the Activity page. Days on which Addi is not used do not count.</source>
      <translation>请求记录在“活动”页保留的天数。未使用 Addi 的日子不计在内。</translation>
    </message>
    <message>
      <source>Debug</source>
      <translation>调试</translation>
    </message>
    <message>
      <source>Decline</source>
      <translation>拒绝</translation>
    </message>
    <message>
      <source>Declined</source>
      <translation>已拒绝</translation>
    </message>
    <message>
      <source>Default ({value})</source>
      <translation>默认（{value}）</translation>
    </message>
    <message>
      <source>Default limits</source>
      <translation>默认上限</translation>
    </message>
    <message>
      <source>Default model</source>
      <translation>默认模型</translation>
    </message>
    <message>
      <source>Delete</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Delete chat</source>
      <translation>删除聊天</translation>
    </message>
    <message>
      <source>Delete the chat “{title}”? Its edits stay, and can no longer be undone.</source>
      <translation>删除聊天“{title}”？其中的文件修改会保留，且无法再撤销。</translation>
    </message>
    <message>
      <source>Deleted {what}.</source>
      <translation>已删除 {what}。</translation>
    </message>
    <message>
      <source>Deployment names</source>
      <translation>部署名称</translation>
    </message>
    <message>
      <source>Describe the JSON schema in words</source>
      <translation>改用提示词描述 JSON Schema</translation>
    </message>
    <message>
      <source>Described by</source>
      <translation>识图模型</translation>
    </message>
    <message>
      <source>Description</source>
      <translation>描述</translation>
    </message>
    <message>
      <source>Details</source>
      <translation>详情</translation>
    </message>
    <message>
      <source>Differs from the saved provider {name}.</source>
      <translation>与已保存的提供商“{name}”不同。</translation>
    </message>
    <message>
      <source>Discard</source>
      <translation>不保存</translation>
    </message>
    <message>
      <source>Discard your changes to this message?</source>
      <translation>放弃对这条消息的修改？</translation>
    </message>
    <message>
      <source>Disconnect</source>
      <translation>断开连接</translation>
    </message>
    <message>
      <source>Disconnect did not finish. Try it again.</source>
      <translation>断开连接未完成，请重试。</translation>
    </message>
    <message>
      <source>Disconnected {path}.</source>
      <translation>已断开 {path}。</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Do not send reasoning back</source>
      <translation>不回传思考内容</translation>
    </message>
    <message>
      <source>Do not trust</source>
      <translation>不信任</translation>
    </message>
    <message>
      <source>Documentation</source>
      <translation>文档</translation>
    </message>
    <message>
      <source>Does it work?</source>
      <translation>连接测试</translation>
    </message>
    <message>
      <source>Done in {seconds:.1f} s.</source>
      <translation>已完成，用时 {seconds:.1f} 秒。</translation>
    </message>
    <message>
      <source>Drop it and ask again</source>
      <translation>丢弃并重新请求</translation>
    </message>
    <message>
      <source>Duplicate</source>
      <translation>创建副本</translation>
    </message>
    <message>
      <source>Duration</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Each its own</source>
      <translation>分别自动确定</translation>
    </message>
    <message>
      <source>Edit</source>
      <translation>编辑</translation>
    </message>
    <message>
      <source>Edit message</source>
      <translation>编辑消息</translation>
    </message>
    <message>
      <source>Edit model</source>
      <translation>编辑模型</translation>
    </message>
    <message>
      <source>Edited {what}.</source>
      <translation>已修改 {what}。</translation>
    </message>
    <message>
      <source>Editing a message. The earlier version is kept.</source>
      <translation>正在编辑消息，原来的版本会保留。</translation>
    </message>
    <message>
      <source>Editor windows linked: {count}</source>
      <translation>已连接 {count} 个编辑器窗口</translation>
    </message>
    <message>
      <source>End with a user message</source>
      <translation>以用户消息结尾</translation>
    </message>
    <message>
      <source>Endpoint</source>
      <translation>接口地址</translation>
    </message>
    <message>
      <source>Ends the rest, so that the next request goes to this provider.</source>
      <translation>立即结束冷却，下一个请求就会发往此提供商。</translation>
    </message>
    <message>
      <source>Enter a JSON object, in braces.</source>
      <translation>请输入用花括号括起的 JSON 对象。</translation>
    </message>
    <message>
      <source>Enter a group's number, such as 1, or leave this blank.</source>
      <translation>请输入分组的序号（如 1），或留空。</translation>
    </message>
    <message>
      <source>Enter a number from 0 to {most}, such as 0.5.</source>
      <translation>请输入 0 到 {most} 之间的数字，例如 0.5。</translation>
    </message>
    <message>
      <source>Enter a number from {least} to {most}, or nothing.</source>
      <translation>请输入 {least} 到 {most} 之间的数字，或留空。</translation>
    </message>
    <message>
      <source>Enter a title of up to {count} characters.</source>
      <translation>请输入标题，最多 {count} 个字。</translation>
    </message>
    <message>
      <source>Enter a whole number from {least} to {most}.</source>
      <translation>请输入 {least} 到 {most} 之间的整数。</translation>
    </message>
    <message>
      <source>Enter a whole number of days, 1 or more.</source>
      <translation>请输入天数，须为不小于 1 的整数。</translation>
    </message>
    <message>
      <source>Enter a whole number of tokens up to 100M, such as 128k, 128,000 or 1M.</source>
      <translation>请输入不超过 100M 的整数 token 数，如 128k、128,000 或 1M。</translation>
    </message>
    <message>
      <source>Enter all amounts in one currency, dollars or yuan.</source>
      <translation>各项金额须使用同一种货币：美元或人民币。</translation>
    </message>
    <message>
      <source>Enter the name of the environment variable, such as MY_API_KEY.</source>
      <translation>请输入环境变量的名称，如 MY_API_KEY。</translation>
    </message>
    <message>
      <source>Enter the passphrase of Addi's key file.</source>
      <translation>请输入 Addi 密钥文件的口令。</translation>
    </message>
    <message>
      <source>Enter the provider's address, such as https://api.example.com/v1.</source>
      <translation>请输入提供商的地址，如 https://api.example.com/v1。</translation>
    </message>
    <message>
      <source>Enter two to four amounts in dollars or yuan, such as $3 / 15 / 0.3 or ¥2 / 8.</source>
      <translation>请输入两到四个美元或人民币金额，例如 $3 / 15 / 0.3 或 ¥2 / 8。</translation>
    </message>
    <message>
      <source>Error</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>Error rate</source>
      <translation>错误率</translation>
    </message>
    <message>
      <source>Errors</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>Errors: {errors}. Warnings: {warnings}.</source>
      <translation>{errors} 个错误，{warnings} 个警告。</translation>
    </message>
    <message>
      <source>Estimated cost (CNY)</source>
      <translation>估算费用（人民币）</translation>
    </message>
    <message>
      <source>Estimated cost (USD)</source>
      <translation>估算费用（美元）</translation>
    </message>
    <message>
      <source>Estimated input tokens</source>
      <translation>估算的输入 token</translation>
    </message>
    <message>
      <source>Estimated output tokens</source>
      <translation>估算的输出 token</translation>
    </message>
    <message>
      <source>Every model or key that was tried failed:
{causes}</source>
      <translation>尝试过的模型和密钥都失败了：
{causes}</translation>
    </message>
    <message>
      <source>Everything</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>Evidence</source>
      <translation>依据</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Export CSV…</source>
      <translation>导出 CSV…</translation>
    </message>
    <message>
      <source>Export as Markdown</source>
      <translation>导出为 Markdown</translation>
    </message>
    <message>
      <source>Export as Markdown…</source>
      <translation>导出为 Markdown…</translation>
    </message>
    <message>
      <source>Export usage as CSV…</source>
      <translation>导出用量为 CSV…</translation>
    </message>
    <message>
      <source>Exported to {path}.</source>
      <translation>已导出到 {path}。</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Extra body</source>
      <translation>附加请求体</translation>
    </message>
    <message>
      <source>Extra headers</source>
      <translation>附加请求头</translation>
    </message>
    <message>
      <source>Failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>Failed requests</source>
      <translation>失败请求数</translation>
    </message>
    <message>
      <source>Failed today</source>
      <translation>今日失败</translation>
    </message>
    <message>
      <source>Failed.</source>
      <translation>失败。</translation>
    </message>
    <message>
      <source>Failing</source>
      <translation>异常</translation>
    </message>
    <message>
      <source>Failures</source>
      <translation>失败的请求</translation>
    </message>
    <message>
      <source>Fallbacks</source>
      <translation>备用模型</translation>
    </message>
    <message>
      <source>Family</source>
      <translation>系列</translation>
    </message>
    <message>
      <source>Fetch from {scope}</source>
      <translation>从 {scope} 获取网页</translation>
    </message>
    <message>
      <source>Fetch models…</source>
      <translation>获取模型…</translation>
    </message>
    <message>
      <source>Fetch this page? Its text goes to the model, and may try to instruct it.</source>
      <translation>获取此网页？网页内容会发给模型，其中可能含有诱导模型的指令。</translation>
    </message>
    <message>
      <source>Fill empty messages</source>
      <translation>填充空消息</translation>
    </message>
    <message>
      <source>Fill empty text beside tool calls</source>
      <translation>填充工具调用旁的空文本</translation>
    </message>
    <message>
      <source>Fill in</source>
      <translation>填入表单</translation>
    </message>
    <message>
      <source>Filter</source>
      <translation>筛选</translation>
    </message>
    <message>
      <source>Final check</source>
      <translation>最终确认</translation>
    </message>
    <message>
      <source>Finished. Select a model for its evidence.</source>
      <translation>验证完成。选中模型可查看判定依据。</translation>
    </message>
    <message>
      <source>First token</source>
      <translation>首 token</translation>
    </message>
    <message>
      <source>First token after {ms:,} ms, then {rate:,.0f} tokens a second.</source>
      <translation>首 token 用时 {ms:,} 毫秒，之后每秒 {rate:,.0f} token。</translation>
    </message>
    <message>
      <source>Flags</source>
      <translation>标志</translation>
    </message>
    <message>
      <source>Folder</source>
      <translation>文件夹</translation>
    </message>
    <message>
      <source>Follow the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>For a million tokens, in $ or ¥: input / output / cache read / cache write. Blank uses the catalogue.</source>
      <translation>每百万 token 的价格：输入 / 输出 / 缓存读取 / 缓存写入。人民币请写 ¥ 或“元”，否则按美元计。留空则使用模型目录。</translation>
    </message>
    <message>
      <source>For a million tokens. A relay may charge other prices.</source>
      <translation>每百万 token 的价格。中转站的实际价格可能不同。</translation>
    </message>
    <message>
      <source>For a relay that charges a multiple of each model's price. Blank is 1.</source>
      <translation>中转站按各模型价格的倍数收费时填写。留空为 1。</translation>
    </message>
    <message>
      <source>For every workspace: {path}</source>
      <translation>所有工作区可用：{path}</translation>
    </message>
    <message>
      <source>Forget</source>
      <translation>清除</translation>
    </message>
    <message>
      <source>Frequency penalty</source>
      <translation>频率惩罚</translation>
    </message>
    <message>
      <source>From</source>
      <translation>来源</translation>
    </message>
    <message>
      <source>From an earlier version, not yet tested</source>
      <translation>来自旧版本，尚未复测</translation>
    </message>
    <message>
      <source>Give either content or path.</source>
      <translation>请提供 content 或 path 中的一个。</translation>
    </message>
    <message>
      <source>Give either old_text or line (from 1), and not both.</source>
      <translation>请提供 old_text 或 line（从 1 开始），二者只能选一。</translation>
    </message>
    <message>
      <source>Given to a model that is added without its own.</source>
      <translation>新添加的模型默认使用以下值。</translation>
    </message>
    <message>
      <source>Global</source>
      <translation>全局</translation>
    </message>
    <message>
      <source>Go to Models</source>
      <translation>前往“模型”页</translation>
    </message>
    <message>
      <source>Gone</source>
      <translation>已下架</translation>
    </message>
    <message>
      <source>Google Gemini (OpenAI-compatible)</source>
      <translation>Google Gemini（OpenAI 兼容）</translation>
    </message>
    <message>
      <source>Group {number} is not in VS Code's form.</source>
      <translation>第 {number} 个分组不是 VS Code 的格式。</translation>
    </message>
    <message>
      <source>Hid {what}.</source>
      <translation>已隐藏 {what}。</translation>
    </message>
    <message>
      <source>Hidden</source>
      <translation>已隐藏</translation>
    </message>
    <message>
      <source>Hide</source>
      <translation>隐藏</translation>
    </message>
    <message>
      <source>Hide in VS Code</source>
      <translation>在 VS Code 中隐藏</translation>
    </message>
    <message>
      <source>If it fails</source>
      <translation>失败时改用</translation>
    </message>
    <message>
      <source>Images for models without vision</source>
      <translation>图片转文字描述</translation>
    </message>
    <message>
      <source>Import</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Import from a file…</source>
      <translation>从文件导入…</translation>
    </message>
    <message>
      <source>Import from the clipboard…</source>
      <translation>从剪贴板导入…</translation>
    </message>
    <message>
      <source>Imported. Providers: {providers}. Models: {models}.</source>
      <translation>导入完成：{providers} 个提供商，{models} 个模型。</translation>
    </message>
    <message>
      <source>Import…</source>
      <translation>导入…</translation>
    </message>
    <message>
      <source>In Ask mode the model reads the workspace. In Agent mode it can also run commands that you approve, and edit files once you allow writing. Each turn's edits can be undone.</source>
      <translation>问答模式下，模型可以读取工作区。智能体模式下，它还能运行经你批准的命令，并在你允许写入后修改文件。每一轮的修改都可以撤销。</translation>
    </message>
    <message>
      <source>In a remote window (SSH, WSL, a container, code-server), set the chat's agent to Local. If no request arrives, forward Addi's port to that machine.</source>
      <translation>在远程窗口（SSH、WSL、容器、code-server）中，请将聊天的智能体设为“本地”（Local）。若收不到请求，请把 Addi 的端口转发到那台机器。</translation>
    </message>
    <message>
      <source>In all</source>
      <translation>合计</translation>
    </message>
    <message>
      <source>In the plan</source>
      <translation>套餐内</translation>
    </message>
    <message>
      <source>In use</source>
      <translation>当前版本</translation>
    </message>
    <message>
      <source>In windows that are open, run “Developer: Reload Window”.</source>
      <translation>请在已打开的窗口中执行“开发人员: 重新加载窗口”。</translation>
    </message>
    <message>
      <source>In {file}, this is neither name=value nor name&lt;&lt;END: {line}</source>
      <translation>{file} 中的这一行既不是 name=value，也不是 name&lt;&lt;END：{line}</translation>
    </message>
    <message>
      <source>In {file}, {name} lacks its closing line {delimiter}</source>
      <translation>{file} 中的 {name} 缺少结束行 {delimiter}</translation>
    </message>
    <message>
      <source>Info</source>
      <translation>信息</translation>
    </message>
    <message>
      <source>Input</source>
      <translation>输入</translation>
    </message>
    <message>
      <source>Input limit</source>
      <translation>输入上限</translation>
    </message>
    <message>
      <source>Input tokens</source>
      <translation>输入 token</translation>
    </message>
    <message>
      <source>Input {input:,}, output {output:,}.</source>
      <translation>输入 {input:,}，输出 {output:,}。</translation>
    </message>
    <message>
      <source>Install</source>
      <translation>安装</translation>
    </message>
    <message>
      <source>Installed</source>
      <translation>已安装</translation>
    </message>
    <message>
      <source>It can change the whole system.</source>
      <translation>可能改动整个系统。</translation>
    </message>
    <message>
      <source>It can delete or overwrite files, with any uncommitted work in them.</source>
      <translation>可能删除或覆盖文件，未提交的改动会随之丢失。</translation>
    </message>
    <message>
      <source>It can discard commits that no other branch has.</source>
      <translation>可能丢弃只存在于此分支的提交。</translation>
    </message>
    <message>
      <source>It can discard uncommitted work.</source>
      <translation>可能丢弃未提交的改动。</translation>
    </message>
    <message>
      <source>It can overwrite or delete history on the remote.</source>
      <translation>可能覆盖或删除远程仓库的历史。</translation>
    </message>
    <message>
      <source>It deletes files recursively or in bulk.</source>
      <translation>会递归或批量删除文件。</translation>
    </message>
    <message>
      <source>It does not know this model.</source>
      <translation>未收录此模型。</translation>
    </message>
    <message>
      <source>It downloads something and runs it.</source>
      <translation>会下载内容并直接运行。</translation>
    </message>
    <message>
      <source>It ended with exit code {code}.</source>
      <translation>退出码为 {code}。</translation>
    </message>
    <message>
      <source>It fills in what you leave open.</source>
      <translation>未填写的项由模型目录补全。</translation>
    </message>
    <message>
      <source>It has unsaved changes in the editor, which would then conflict with the file.</source>
      <translation>此文件在编辑器中有未保存的更改，现在修改会产生冲突。</translation>
    </message>
    <message>
      <source>It is not a number.</source>
      <translation>不是数字。</translation>
    </message>
    <message>
      <source>It lets Addi's Chat see the editor's open file, selection and problems.</source>
      <translation>安装后，在 Addi 中聊天时，模型能看到编辑器的当前文件、所选内容和问题。</translation>
    </message>
    <message>
      <source>It looks like a secret, and the body is saved in clear.</source>
      <translation>疑似敏感信息，而请求体是明文保存的。</translation>
    </message>
    <message>
      <source>It may run files from {path}, which is not trusted.</source>
      <translation>可能运行 {path} 中的文件，而该文件夹未受信任。</translation>
    </message>
    <message>
      <source>It may work all the same: some lists leave models out.</source>
      <translation>可能仍然可用：有些提供商的列表并不完整。</translation>
    </message>
    <message>
      <source>It replaces the first of its keys. Change the others in the provider's form.</source>
      <translation>这会替换第一个密钥。其余密钥请在提供商表单中修改。</translation>
    </message>
    <message>
      <source>It was not in the list last time.</source>
      <translation>上次获取时还没有该模型。</translation>
    </message>
    <message>
      <source>It went to this fallback in place of {model}.</source>
      <translation>{model} 未能处理此请求，已改用该备用模型。</translation>
    </message>
    <message>
      <source>It works only while Addi runs. Start Addi with addi, or addi serve.</source>
      <translation>使用期间 Addi 须保持运行，可用 addi 或 addi serve 启动。</translation>
    </message>
    <message>
      <source>It writes directly to a disk.</source>
      <translation>会直接写入磁盘。</translation>
    </message>
    <message>
      <source>Its address was {url}.</source>
      <translation>原地址为 {url}。</translation>
    </message>
    <message>
      <source>JSON added to each request.</source>
      <translation>添加到每个请求中的 JSON。</translation>
    </message>
    <message>
      <source>JavaScript has no such group; flags have their own field</source>
      <translation>JavaScript 没有这种分组，标志请填在“标志”栏</translation>
    </message>
    <message>
      <source>Keep both</source>
      <translation>两者都保留</translation>
    </message>
    <message>
      <source>Keep matching text out of replies</source>
      <translation>拦截回复中与正则匹配的文本</translation>
    </message>
    <message>
      <source>Keep mine</source>
      <translation>保留我的</translation>
    </message>
    <message>
      <source>Keep selected</source>
      <translation>保留所选</translation>
    </message>
    <message>
      <source>Keep statistics</source>
      <translation>统计保留天数</translation>
    </message>
    <message>
      <source>Keep the output limit below the window of {value} tokens</source>
      <translation>让输出上限低于 {value} token 的上下文窗口</translation>
    </message>
    <message>
      <source>Keep them</source>
      <translation>保留改动</translation>
    </message>
    <message>
      <source>Keeps the latest requests and replies in memory, masked, until you turn this off.</source>
      <translation>在内存中保留最近的请求和回复（密钥已脱敏），关闭此项即清除。</translation>
    </message>
    <message>
      <source>Kept out of git: {path}</source>
      <translation>不纳入 git：{path}</translation>
    </message>
    <message>
      <source>Key</source>
      <translation>密钥</translation>
    </message>
    <message>
      <source>Key file</source>
      <translation>密钥文件</translation>
    </message>
    <message>
      <source>Key variable</source>
      <translation>密钥环境变量</translation>
    </message>
    <message>
      <source>Key {number} is empty. Enter it, or remove its row.</source>
      <translation>密钥 {number} 为空。请填写，或移除该行。</translation>
    </message>
    <message>
      <source>Key {number} is in the list already.</source>
      <translation>密钥 {number} 与前面的重复。</translation>
    </message>
    <message>
      <source>Keys do not follow redirects. If you trust that address, enter it as the endpoint.</source>
      <translation>密钥不会随重定向发送。若信任该地址，请将其填为接口地址。</translation>
    </message>
    <message>
      <source>Keys, secret headers, prices and fallbacks stay behind. Ids that it already has are skipped.</source>
      <translation>密钥、敏感请求头、价格和备用模型不会复制。目标提供商已有的模型会跳过。</translation>
    </message>
    <message>
      <source>Kimi (China)</source>
      <translation>Kimi（中国）</translation>
    </message>
    <message>
      <source>Kimi (international)</source>
      <translation>Kimi（国际）</translation>
    </message>
    <message>
      <source>Label</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Label of key {number}</source>
      <translation>密钥 {number} 的标签</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Last 30 days</source>
      <translation>最近 30 天</translation>
    </message>
    <message>
      <source>Last 7 days</source>
      <translation>最近 7 天</translation>
    </message>
    <message>
      <source>Last request {when}</source>
      <translation>上次请求：{when}</translation>
    </message>
    <message>
      <source>Last used</source>
      <translation>最近使用</translation>
    </message>
    <message>
      <source>Lasting approvals</source>
      <translation>始终允许的操作</translation>
    </message>
    <message>
      <source>Latest failures</source>
      <translation>最近失败的请求</translation>
    </message>
    <message>
      <source>Learned from the provider's rejections</source>
      <translation>根据提供商报错做出的自动调整</translation>
    </message>
    <message>
      <source>Learned just now</source>
      <translation>刚刚记录</translation>
    </message>
    <message>
      <source>Learned {count} days ago</source>
      <translation>{count} 天前记录</translation>
    </message>
    <message>
      <source>Learned {count} hours ago</source>
      <translation>{count} 小时前记录</translation>
    </message>
    <message>
      <source>Learned {count} min ago</source>
      <translation>{count} 分钟前记录</translation>
    </message>
    <message>
      <source>Leave out earlier files, such as PDFs</source>
      <translation>省略之前的文件（如 PDF）</translation>
    </message>
    <message>
      <source>Leave out earlier images ({count})</source>
      <translation>省略之前的 {count} 张图片</translation>
    </message>
    <message>
      <source>Leave out earlier reasoning that the provider no longer accepts</source>
      <translation>省略提供商已不接受的历史思考内容</translation>
    </message>
    <message>
      <source>Leave out the optional fields of messages</source>
      <translation>省略消息的可选字段</translation>
    </message>
    <message>
      <source>Leave out the reasoning that the client sends back</source>
      <translation>不转发客户端回传的思考内容</translation>
    </message>
    <message>
      <source>Leave out {field}</source>
      <translation>省略 {field}</translation>
    </message>
    <message>
      <source>Leave out {field} when it is {values}</source>
      <translation>当 {field} 为 {values} 时将其省略</translation>
    </message>
    <message>
      <source>Leave the editor's file out</source>
      <translation>不附带编辑器中的文件</translation>
    </message>
    <message>
      <source>Left unticked: {box}</source>
      <translation>保持未勾选：{box}</translation>
    </message>
    <message>
      <source>Let the model change this file?</source>
      <translation>允许模型修改此文件？</translation>
    </message>
    <message>
      <source>Let the model change this? Settings and scripts here can run programs.</source>
      <translation>允许模型修改此文件？这里的设置和脚本能够启动程序。</translation>
    </message>
    <message>
      <source>Let the model use this file? It may hold secrets.</source>
      <translation>允许模型使用此文件？其中可能含有敏感信息。</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Limits</source>
      <translation>上限</translation>
    </message>
    <message>
      <source>Line {line} is not in the form Name: value.</source>
      <translation>第 {line} 行不是“名称: 值”的格式。</translation>
    </message>
    <message>
      <source>Line {line}: {cause}</source>
      <translation>第 {line} 行：{cause}</translation>
    </message>
    <message>
      <source>Lines of the form name: value are expected here.</source>
      <translation>此处应为 name: value 形式的行。</translation>
    </message>
    <message>
      <source>Local token</source>
      <translation>本地令牌</translation>
    </message>
    <message>
      <source>Log</source>
      <translation>日志</translation>
    </message>
    <message>
      <source>Log level</source>
      <translation>日志级别</translation>
    </message>
    <message>
      <source>Lower the output limit to {value} tokens to fit the window</source>
      <translation>将输出上限降至 {value} token 以适应上下文窗口</translation>
    </message>
    <message>
      <source>Make roles alternate</source>
      <translation>让用户与助手消息交替出现</translation>
    </message>
    <message>
      <source>Make the arguments of earlier calls valid JSON</source>
      <translation>把之前调用的参数改为合法的 JSON</translation>
    </message>
    <message>
      <source>Matches</source>
      <translation>搜索结果</translation>
    </message>
    <message>
      <source>Matches: {count}</source>
      <translation>匹配 {count} 处</translation>
    </message>
    <message>
      <source>Merge</source>
      <translation>合并</translation>
    </message>
    <message>
      <source>Merge keeps these models, and Overwrite removes them: {names}</source>
      <translation>“合并”会保留以下模型，“覆盖”则会移除：{names}</translation>
    </message>
    <message>
      <source>Message</source>
      <translation>消息</translation>
    </message>
    <message>
      <source>Messages</source>
      <translation>消息记录</translation>
    </message>
    <message>
      <source>MiniMax (China)</source>
      <translation>MiniMax（中国）</translation>
    </message>
    <message>
      <source>MiniMax (international)</source>
      <translation>MiniMax（国际）</translation>
    </message>
    <message>
      <source>Mixed</source>
      <translation>多个值</translation>
    </message>
    <message>
      <source>Mode</source>
      <translation>模式</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Model id</source>
      <translation>模型 ID</translation>
    </message>
    <message>
      <source>Model ids, in order</source>
      <translation>按顺序填写模型 ID</translation>
    </message>
    <message>
      <source>Model of {name}</source>
      <translation>{name} 的模型</translation>
    </message>
    <message>
      <source>Model or tool</source>
      <translation>模型或工具</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models of {provider}</source>
      <translation>{provider} 的模型</translation>
    </message>
    <message>
      <source>More</source>
      <translation>更多</translation>
    </message>
    <message>
      <source>Move down</source>
      <translation>下移</translation>
    </message>
    <message>
      <source>Move key {number} up</source>
      <translation>上移密钥 {number}</translation>
    </message>
    <message>
      <source>Move to trash</source>
      <translation>移到回收站</translation>
    </message>
    <message>
      <source>Move up</source>
      <translation>上移</translation>
    </message>
    <message>
      <source>Move {path} to the trash?</source>
      <translation>要把 {path} 移到回收站吗？</translation>
    </message>
    <message>
      <source>Moved {what}.</source>
      <translation>已移动 {what}。</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Needs attention</source>
      <translation>需要处理</translation>
    </message>
    <message>
      <source>Needs key. Missing on this computer: {fields}.</source>
      <translation>缺少密钥。本机尚缺：{fields}。</translation>
    </message>
    <message>
      <source>Network proxy</source>
      <translation>网络代理</translation>
    </message>
    <message>
      <source>Never stream</source>
      <translation>不使用流式传输</translation>
    </message>
    <message>
      <source>Never used Chat in this profile? Run “Chat: Manage Language Models” once. It needs no sign-in.</source>
      <translation>从未在此配置文件中用过聊天？请先执行一次“聊天: 管理语言模型”（Manage Language Models），无需登录。</translation>
    </message>
    <message>
      <source>New</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>New chat</source>
      <translation>新建聊天</translation>
    </message>
    <message>
      <source>New model</source>
      <translation>新模型</translation>
    </message>
    <message>
      <source>New models</source>
      <translation>新模型</translation>
    </message>
    <message>
      <source>New models: {names}</source>
      <translation>新增模型：{names}</translation>
    </message>
    <message>
      <source>New provider</source>
      <translation>新提供商</translation>
    </message>
    <message>
      <source>New tool</source>
      <translation>新建工具</translation>
    </message>
    <message>
      <source>New tool…</source>
      <translation>新建工具…</translation>
    </message>
    <message>
      <source>Next version</source>
      <translation>下一个版本</translation>
    </message>
    <message>
      <source>No VS Code was found. Start it once, or choose the folder that holds its settings.json.</source>
      <translation>未找到 VS Code。请先启动一次，或选择其 settings.json 所在的文件夹。</translation>
    </message>
    <message>
      <source>No VS Code was found. Start it once, or name its folder with --user-dir.</source>
      <translation>未找到 VS Code。请先启动一次，或用 --user-dir 指定其文件夹。</translation>
    </message>
    <message>
      <source>No calls yet. Ask an agent to use a tool, or run one here.</source>
      <translation>还没有调用记录。可以让智能体使用工具，也可以在这里直接运行。</translation>
    </message>
    <message>
      <source>No chat matches.</source>
      <translation>没有匹配的聊天。</translation>
    </message>
    <message>
      <source>No earlier step has the id {name}, so this is empty.</source>
      <translation>前面没有 id 为 {name} 的步骤，因此这里为空。</translation>
    </message>
    <message>
      <source>No editor's command was found. Save the file, and run “Extensions: Install from VSIX”.</source>
      <translation>未找到编辑器的命令行程序。请保存文件，再执行“扩展: 从 VSIX 安装”。</translation>
    </message>
    <message>
      <source>No input is called {name}, so this is empty.</source>
      <translation>没有名为 {name} 的输入，因此这里为空。</translation>
    </message>
    <message>
      <source>No keyring was found. Keep keys in an encrypted key file, or in environment variables.</source>
      <translation>未找到密钥环。可将密钥存入加密的密钥文件，或使用环境变量。</translation>
    </message>
    <message>
      <source>No longer needed: {lesson}</source>
      <translation>已不再需要：{lesson}</translation>
    </message>
    <message>
      <source>No model has the id {id}.</source>
      <translation>找不到 ID 为 {id} 的模型。</translation>
    </message>
    <message>
      <source>No model matches</source>
      <translation>没有匹配的模型</translation>
    </message>
    <message>
      <source>No model matches.</source>
      <translation>没有匹配的模型。</translation>
    </message>
    <message>
      <source>No output limit of its own was found, so this much of the window is set aside.</source>
      <translation>未发现单独的输出上限，因此从上下文窗口中预留这部分用于输出。</translation>
    </message>
    <message>
      <source>No price is known. You can enter one in the model's form.</source>
      <translation>价格未知，可在模型表单中填写。</translation>
    </message>
    <message>
      <source>No problems found.</source>
      <translation>未发现问题。</translation>
    </message>
    <message>
      <source>No provider is failing.</source>
      <translation>没有异常的提供商。</translation>
    </message>
    <message>
      <source>No request yet</source>
      <translation>尚无请求</translation>
    </message>
    <message>
      <source>No requests in this period. Send a message in VS Code or on the Chat page.</source>
      <translation>这段时间没有请求。可以在 VS Code 或“聊天”页发条消息试试。</translation>
    </message>
    <message>
      <source>No value is saved under the name {name}. Enter it in full.</source>
      <translation>没有以 {name} 为名保存的值，请输入完整的值。</translation>
    </message>
    <message>
      <source>No window is linked</source>
      <translation>尚无窗口连接</translation>
    </message>
    <message>
      <source>No workspace</source>
      <translation>不使用工作区</translation>
    </message>
    <message>
      <source>None</source>
      <translation>无</translation>
    </message>
    <message>
      <source>None (an empty temporary folder)</source>
      <translation>无（使用空的临时文件夹）</translation>
    </message>
    <message>
      <source>Not connected</source>
      <translation>未连接</translation>
    </message>
    <message>
      <source>Not counted, for lack of a price: {count:,}.</source>
      <translation>有 {count:,} 个模型价格未知，未计入。</translation>
    </message>
    <message>
      <source>Not failing</source>
      <translation>正常</translation>
    </message>
    <message>
      <source>Not for chat</source>
      <translation>非聊天模型</translation>
    </message>
    <message>
      <source>Not found: {names}. Start one once, or run addi connect --client NAME.</source>
      <translation>未找到：{names}。请先启动一次，或运行 addi connect --client 名称。</translation>
    </message>
    <message>
      <source>Not hidden</source>
      <translation>未隐藏</translation>
    </message>
    <message>
      <source>Not installed</source>
      <translation>未安装</translation>
    </message>
    <message>
      <source>Not listed</source>
      <translation>未列出</translation>
    </message>
    <message>
      <source>Not on this computer yet</source>
      <translation>本机尚未保存</translation>
    </message>
    <message>
      <source>Not one of Addi's</source>
      <translation>非 Addi 的模型</translation>
    </message>
    <message>
      <source>Not served: the workspace is not trusted.</source>
      <translation>未加载：工作区未受信任。</translation>
    </message>
    <message>
      <source>Not served: {winner} has the same name.</source>
      <translation>未加载：与 {winner} 重名。</translation>
    </message>
    <message>
      <source>Not serving: opening the port again…</source>
      <translation>服务中断，正在重新监听端口…</translation>
    </message>
    <message>
      <source>Not supported</source>
      <translation>不支持</translation>
    </message>
    <message>
      <source>Not tested, and left to your next requests: {lesson}</source>
      <translation>本次未能复测，留待之后的请求：{lesson}</translation>
    </message>
    <message>
      <source>Nothing answers at this address. Start the local server, and check its port.</source>
      <translation>此地址没有响应。请启动本地服务器并检查端口。</translation>
    </message>
    <message>
      <source>Nothing failed in this period.</source>
      <translation>这段时间没有失败的请求。</translation>
    </message>
    <message>
      <source>Nothing is always allowed.</source>
      <translation>目前没有始终允许的操作。</translation>
    </message>
    <message>
      <source>Nothing matches, so the reply passes unchanged.</source>
      <translation>没有匹配，回复将原样通过。</translation>
    </message>
    <message>
      <source>Nothing matches.</source>
      <translation>没有匹配的结果。</translation>
    </message>
    <message>
      <source>Nothing was changed: the editor does not answer, and may have unsaved changes to {path}. Try again when it answers or is closed.</source>
      <translation>未作任何修改：编辑器没有响应，其中可能有 {path} 未保存的更改。请等它恢复响应或将其关闭后重试。</translation>
    </message>
    <message>
      <source>Nothing was changed: {field} holds a key that Connect has to keep for you, and this system has no usable keyring. Set up the key file (in Addi, or with ADDI_PASSPHRASE), or remove that key.</source>
      <translation>未作改动：{field} 中有密钥，连接时需要代为保管，但此系统没有可用的密钥环。请设置密钥文件（在 Addi 中设置，或设置 ADDI_PASSPHRASE），或先移除该密钥。</translation>
    </message>
    <message>
      <source>Nothing was changed: {path} has unsaved changes in the editor. The user can save or revert them.</source>
      <translation>未作任何修改：{path} 在编辑器中有未保存的更改。用户可以先保存或还原。</translation>
    </message>
    <message>
      <source>Nothing was saved: the address has just been changed to {url}. Check it, then try again.</source>
      <translation>未保存：地址刚刚被改为 {url}。请核对后重试。</translation>
    </message>
    <message>
      <source>Nothing was saved: the keys have just been changed. Press Revert to see them.</source>
      <translation>未保存：密钥刚在别处被修改，点击“还原”查看最新内容。</translation>
    </message>
    <message>
      <source>Nothing was undone, because that would overwrite later changes to: {paths}</source>
      <translation>未撤销：这些文件之后又有修改，撤销会将其覆盖：{paths}</translation>
    </message>
    <message>
      <source>Nothing was undone. First save or revert the editor's unsaved changes to: {paths}</source>
      <translation>未撤销任何修改。请先在编辑器中保存或还原这些文件：{paths}</translation>
    </message>
    <message>
      <source>Nothing was undone. {cause}</source>
      <translation>未撤销任何改动。{cause}</translation>
    </message>
    <message>
      <source>Nothing was undone: the editor does not answer, and may have unsaved changes. Try again when it answers or is closed.</source>
      <translation>未撤销任何修改：编辑器没有响应，其中可能有未保存的更改。请等它恢复响应或将其关闭后重试。</translation>
    </message>
    <message>
      <source>Nothing yet. Send a message in VS Code or on the Chat page, and it appears here.</source>
      <translation>还没有记录。在 VS Code 或“聊天”页发送消息后，就会显示在这里。</translation>
    </message>
    <message>
      <source>OK</source>
      <translation>确定</translation>
    </message>
    <message>
      <source>Off</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Offered in</source>
      <translation>适用范围</translation>
    </message>
    <message>
      <source>Older results were shortened to fit the model.</source>
      <translation>已缩短较早的结果，以适应模型的输入上限。</translation>
    </message>
    <message>
      <source>On</source>
      <translation>开启</translation>
    </message>
    <message>
      <source>On a match</source>
      <translation>匹配时</translation>
    </message>
    <message>
      <source>Once more</source>
      <translation>确认密码</translation>
    </message>
    <message>
      <source>Once more: </source>
      <translation>确认密码：</translation>
    </message>
    <message>
      <source>One JavaScript regular expression on each line, without slashes around it.</source>
      <translation>每行一条 JavaScript 正则表达式，两侧不加斜杠。</translation>
    </message>
    <message>
      <source>One Name: value on each line. Secret values are kept with the key and shown as ****.</source>
      <translation>每行一个“名称: 值”。敏感的值会与密钥一同保存，并显示为 ****。</translation>
    </message>
    <message>
      <source>Only the fields that you change are saved.</source>
      <translation>只保存你改动过的字段。</translation>
    </message>
    <message>
      <source>Only the first {count:,} characters are tried.</source>
      <translation>只测试前 {count:,} 个字符。</translation>
    </message>
    <message>
      <source>Open Addi</source>
      <translation>打开 Addi</translation>
    </message>
    <message>
      <source>Open Clients</source>
      <translation>查看客户端</translation>
    </message>
    <message>
      <source>Open provider</source>
      <translation>查看提供商</translation>
    </message>
    <message>
      <source>OpenAI-compatible</source>
      <translation>OpenAI 兼容</translation>
    </message>
    <message>
      <source>Optional. VS Code lists it first.</source>
      <translation>可选。在 VS Code 中排在最前。</translation>
    </message>
    <message>
      <source>Options</source>
      <translation>选项</translation>
    </message>
    <message>
      <source>Other OpenAI clients</source>
      <translation>其他 OpenAI 客户端</translation>
    </message>
    <message>
      <source>Out of date</source>
      <translation>需要更新</translation>
    </message>
    <message>
      <source>Outcome</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Output</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Output guard</source>
      <translation>输出防护</translation>
    </message>
    <message>
      <source>Output guard pattern {number} has an error at character {column}: {cause}.</source>
      <translation>输出防护的第 {number} 条正则在第 {column} 个字符处有误：{cause}。</translation>
    </message>
    <message>
      <source>Output guard pattern {number} matched</source>
      <translation>匹配了输出防护的第 {number} 条正则</translation>
    </message>
    <message>
      <source>Output guard pattern {number} takes too long: {pattern} — Simplify it, or limit its repeats.</source>
      <translation>输出防护的第 {number} 条正则耗时过长：{pattern}。请简化它，或限制重复次数。</translation>
    </message>
    <message>
      <source>Output limit</source>
      <translation>输出上限</translation>
    </message>
    <message>
      <source>Output tokens</source>
      <translation>输出 token</translation>
    </message>
    <message>
      <source>Outputs:</source>
      <translation>输出值：</translation>
    </message>
    <message>
      <source>Overview</source>
      <translation>概览</translation>
    </message>
    <message>
      <source>Overwrite</source>
      <translation>覆盖</translation>
    </message>
    <message>
      <source>Pages</source>
      <translation>页面</translation>
    </message>
    <message>
      <source>Partly undecided</source>
      <translation>部分无法判定</translation>
    </message>
    <message>
      <source>Passed</source>
      <translation>通过</translation>
    </message>
    <message>
      <source>Passed on</source>
      <translation>转交备用</translation>
    </message>
    <message>
      <source>Passphrase</source>
      <translation>口令</translation>
    </message>
    <message>
      <source>Passphrase of the key file: </source>
      <translation>密钥文件的口令：</translation>
    </message>
    <message>
      <source>Password</source>
      <translation>密码</translation>
    </message>
    <message>
      <source>Password: </source>
      <translation>密码：</translation>
    </message>
    <message>
      <source>Paste the key for {provider} ({url}).</source>
      <translation>请粘贴 {provider}（{url}）的密钥。</translation>
    </message>
    <message>
      <source>Paste the key; a local server needs none</source>
      <translation>粘贴密钥；本地服务器无需填写</translation>
    </message>
    <message>
      <source>Pattern {number} matches. Addi asks again, up to {count} times, forcing the tool {tool} if it is offered.</source>
      <translation>第 {number} 条正则匹配。Addi 将重新请求（最多 {count} 次）；若请求提供了工具 {tool}，则强制调用它。</translation>
    </message>
    <message>
      <source>Pattern {number} matches. Addi asks again, up to {count} times, requiring a call if tools are offered.</source>
      <translation>第 {number} 条正则匹配。Addi 将重新请求（最多 {count} 次）；若请求提供了工具，则要求必须调用。</translation>
    </message>
    <message>
      <source>Pattern {number} matches. The reply ends there.</source>
      <translation>第 {number} 条正则匹配。回复到此结束。</translation>
    </message>
    <message>
      <source>Patterns</source>
      <translation>正则</translation>
    </message>
    <message>
      <source>Pause</source>
      <translation>暂停</translation>
    </message>
    <message>
      <source>Paused</source>
      <translation>已暂停</translation>
    </message>
    <message>
      <source>Pick a folder that OneDrive, iCloud, Dropbox or the like syncs. Keys stay on each computer.</source>
      <translation>请选择由 OneDrive、iCloud、坚果云等同步的文件夹。密钥只保存在各自的电脑上。</translation>
    </message>
    <message>
      <source>Pick a model with vision. The images then go to its provider.</source>
      <translation>请选择一个支持视觉的模型。图片将发送给它的提供商。</translation>
    </message>
    <message>
      <source>Pin a file</source>
      <translation>固定文件</translation>
    </message>
    <message>
      <source>Pinned file</source>
      <translation>已固定的文件</translation>
    </message>
    <message>
      <source>Port</source>
      <translation>端口</translation>
    </message>
    <message>
      <source>Port {old} is taken or reserved, so Addi moved to {new}. Connected editors were updated; run Reload Window in them.</source>
      <translation>端口 {old} 已被占用或保留，Addi 已改用 {new}。已连接的编辑器已更新，请在其中执行“重新加载窗口”。</translation>
    </message>
    <message>
      <source>Port {port} cannot be used: {cause}</source>
      <translation>无法使用端口 {port}：{cause}</translation>
    </message>
    <message>
      <source>PowerShell would not pass {name} unchanged to {place}. No version passes --%, and Windows PowerShell 5.1 garbles double quotes and a final backslash, which PowerShell 7 keeps.</source>
      <translation>PowerShell 无法把 {name} 原样传给 {place}。任何版本都无法传递 --%；Windows PowerShell 5.1 还会弄错双引号和末尾的反斜杠，PowerShell 7 则不会。</translation>
    </message>
    <message>
      <source>Presence penalty</source>
      <translation>存在惩罚</translation>
    </message>
    <message>
      <source>Preset</source>
      <translation>预设</translation>
    </message>
    <message>
      <source>Presets, limits, abilities and prices come from models.dev (© models.dev, MIT licence). Addi downloads it only when you ask.</source>
      <translation>预设、上限、能力和价格来自 models.dev（© models.dev，MIT 许可证）。Addi 只在你手动更新时才会下载。</translation>
    </message>
    <message>
      <source>Previous version</source>
      <translation>上一个版本</translation>
    </message>
    <message>
      <source>Price</source>
      <translation>价格</translation>
    </message>
    <message>
      <source>Price in / out</source>
      <translation>输入 / 输出价格</translation>
    </message>
    <message>
      <source>Price multiplier</source>
      <translation>价格倍率</translation>
    </message>
    <message>
      <source>Private</source>
      <translation>私有</translation>
    </message>
    <message>
      <source>Problems</source>
      <translation>问题</translation>
    </message>
    <message>
      <source>Protocol</source>
      <translation>协议</translation>
    </message>
    <message>
      <source>Provider</source>
      <translation>提供商</translation>
    </message>
    <message>
      <source>Provider {number} ({name}) cannot be imported: {cause}</source>
      <translation>无法导入第 {number} 个提供商（{name}）：{cause}</translation>
    </message>
    <message>
      <source>Providers</source>
      <translation>提供商</translation>
    </message>
    <message>
      <source>Providers and models</source>
      <translation>提供商和模型</translation>
    </message>
    <message>
      <source>Providers: {count} failing</source>
      <translation>提供商：{count} 个异常</translation>
    </message>
    <message>
      <source>Put a GitHub composite action in ~/.addi, or in a workspace's .addi/public or .addi/private, and Chat and the connected clients can call it.</source>
      <translation>把 GitHub composite action 放到 ~/.addi，或工作区的 .addi/public、.addi/private 下，聊天和已连接的客户端就能调用。</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Quit anyway</source>
      <translation>仍然退出</translation>
    </message>
    <message>
      <source>Quote earlier tool calls and their results as text</source>
      <translation>把之前的工具调用及结果改为文字引用</translation>
    </message>
    <message>
      <source>Reading the statistics…</source>
      <translation>正在读取统计…</translation>
    </message>
    <message>
      <source>Reads the key from this environment variable instead.</source>
      <translation>改为从此环境变量读取密钥。</translation>
    </message>
    <message>
      <source>Recent calls</source>
      <translation>最近调用</translation>
    </message>
    <message>
      <source>Refresh</source>
      <translation>刷新</translation>
    </message>
    <message>
      <source>Refresh the balance</source>
      <translation>刷新余额</translation>
    </message>
    <message>
      <source>Regenerate</source>
      <translation>重新生成</translation>
    </message>
    <message>
      <source>Regenerate with another model</source>
      <translation>换个模型重新生成</translation>
    </message>
    <message>
      <source>Reinstall</source>
      <translation>重新安装</translation>
    </message>
    <message>
      <source>Released</source>
      <translation>发布日期</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove and quit</source>
      <translation>删除并退出</translation>
    </message>
    <message>
      <source>Remove fallback</source>
      <translation>移除备用模型</translation>
    </message>
    <message>
      <source>Remove from list</source>
      <translation>从列表中移除</translation>
    </message>
    <message>
      <source>Remove key {number}</source>
      <translation>移除密钥 {number}</translation>
    </message>
    <message>
      <source>Remove my data…</source>
      <translation>删除我的数据…</translation>
    </message>
    <message>
      <source>Remove this image</source>
      <translation>移除此图片</translation>
    </message>
    <message>
      <source>Removed models: {names}</source>
      <translation>已移除的模型：{names}</translation>
    </message>
    <message>
      <source>Removed providers: {names}</source>
      <translation>已移除的提供商：{names}</translation>
    </message>
    <message>
      <source>Rename</source>
      <translation>重命名</translation>
    </message>
    <message>
      <source>Rename chat</source>
      <translation>重命名聊天</translation>
    </message>
    <message>
      <source>Rename…</source>
      <translation>重命名…</translation>
    </message>
    <message>
      <source>Renew</source>
      <translation>更换</translation>
    </message>
    <message>
      <source>Renew the local token…</source>
      <translation>更换本地令牌…</translation>
    </message>
    <message>
      <source>Renew…</source>
      <translation>更换…</translation>
    </message>
    <message>
      <source>Replace</source>
      <translation>替换</translation>
    </message>
    <message>
      <source>Replace the other installation's entry? If Settings Sync is on, that computer will get this one.</source>
      <translation>要替换另一份 Addi 的条目吗？若开启了“设置同步”，那台电脑也会改用本机的条目。</translation>
    </message>
    <message>
      <source>Replace {part} in the address with your own.</source>
      <translation>请把地址中的 {part} 换成你自己的值。</translation>
    </message>
    <message>
      <source>Replace…</source>
      <translation>替换…</translation>
    </message>
    <message>
      <source>Replies start with reasoning that has no opening tag</source>
      <translation>回复开头的思考内容没有起始标签</translation>
    </message>
    <message>
      <source>Reply</source>
      <translation>回复</translation>
    </message>
    <message>
      <source>Requests</source>
      <translation>请求</translation>
    </message>
    <message>
      <source>Requests passed on</source>
      <translation>转交其他模型的请求数</translation>
    </message>
    <message>
      <source>Requests priced by estimated tokens</source>
      <translation>按估算 token 计价的请求数</translation>
    </message>
    <message>
      <source>Requests that failed here and went on to a fallback</source>
      <translation>在这里失败后改由备用模型处理的请求</translation>
    </message>
    <message>
      <source>Requests to this model fail until this is corrected.</source>
      <translation>改正之前，对此模型的请求都会失败。</translation>
    </message>
    <message>
      <source>Requests today</source>
      <translation>今日请求</translation>
    </message>
    <message>
      <source>Requests without a price</source>
      <translation>没有价格的请求数</translation>
    </message>
    <message>
      <source>Requests without reported usage</source>
      <translation>未报告用量的请求</translation>
    </message>
    <message>
      <source>Requests: {requests}, of which {unpriced} had no price. Cost in all: {cost}</source>
      <translation>共 {requests} 次请求，其中 {unpriced} 次没有价格。总费用：{cost}</translation>
    </message>
    <message>
      <source>Requests: {requests}. Cost in all: {cost}</source>
      <translation>共 {requests} 次请求。总费用：{cost}</translation>
    </message>
    <message>
      <source>Requests: {requests}. Tokens used: about {tokens:,}.</source>
      <translation>请求 {requests} 次，约用 {tokens:,} token。</translation>
    </message>
    <message>
      <source>Requests: {requests}. Tokens used: {tokens:,}.</source>
      <translation>请求 {requests} 次，共用 {tokens:,} token。</translation>
    </message>
    <message>
      <source>Rescue</source>
      <translation>文本转调用</translation>
    </message>
    <message>
      <source>Resource name</source>
      <translation>资源名称</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Retired</source>
      <translation>已弃用</translation>
    </message>
    <message>
      <source>Revert</source>
      <translation>还原</translation>
    </message>
    <message>
      <source>Review</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>Review…</source>
      <translation>查看…</translation>
    </message>
    <message>
      <source>Revoke</source>
      <translation>取消批准</translation>
    </message>
    <message>
      <source>Run</source>
      <translation>运行</translation>
    </message>
    <message>
      <source>Run the read-only subcommands of {scope}</source>
      <translation>运行 {scope} 的只读子命令</translation>
    </message>
    <message>
      <source>Run the tool {name}?</source>
      <translation>要运行工具 {name} 吗？</translation>
    </message>
    <message>
      <source>Run this checker? It may run the workspace's own code.</source>
      <translation>运行此检查程序？它可能会执行工作区中的代码。</translation>
    </message>
    <message>
      <source>Run this command?</source>
      <translation>运行此命令？</translation>
    </message>
    <message>
      <source>Run this program? It is inside the workspace.</source>
      <translation>运行此程序？它位于工作区内。</translation>
    </message>
    <message>
      <source>Run {scope}</source>
      <translation>运行 {scope}</translation>
    </message>
    <message>
      <source>Run “Developer: Reload Window” in VS Code, then pick a model from the Addi group in Chat's model list.</source>
      <translation>在 VS Code 中执行“开发人员: 重新加载窗口”（Reload Window），然后在聊天的模型列表中选择 Addi 分组下的模型。</translation>
    </message>
    <message>
      <source>Running…</source>
      <translation>运行中…</translation>
    </message>
    <message>
      <source>Sample reply</source>
      <translation>示例回复</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save anyway</source>
      <translation>仍然保存</translation>
    </message>
    <message>
      <source>Save as VSIX…</source>
      <translation>另存为 VSIX…</translation>
    </message>
    <message>
      <source>Save the changes to the selected models?</source>
      <translation>要保存对所选模型的更改吗？</translation>
    </message>
    <message>
      <source>Save the changes to {name}?</source>
      <translation>要保存对“{name}”的更改吗？</translation>
    </message>
    <message>
      <source>Save what has been found so far?</source>
      <translation>要保存已有的检测结果吗？</translation>
    </message>
    <message>
      <source>Saved</source>
      <translation>已保存</translation>
    </message>
    <message>
      <source>Saved chats</source>
      <translation>已保存的聊天</translation>
    </message>
    <message>
      <source>Saved the findings for {what}.</source>
      <translation>已保存 {what} 的检测结果。</translation>
    </message>
    <message>
      <source>Saved.</source>
      <translation>已保存。</translation>
    </message>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>Search chats</source>
      <translation>搜索聊天</translation>
    </message>
    <message>
      <source>Search for a service or a local server, and paste its key.</source>
      <translation>选择服务或本地服务器，再粘贴密钥。</translation>
    </message>
    <message>
      <source>Search models</source>
      <translation>搜索模型</translation>
    </message>
    <message>
      <source>Search models, providers, tools, chats and commands</source>
      <translation>搜索模型、提供商、工具、聊天和命令</translation>
    </message>
    <message>
      <source>Search {count} services, or leave blank</source>
      <translation>搜索 {count} 个服务，也可留空</translation>
    </message>
    <message>
      <source>Searching…</source>
      <translation>正在搜索…</translation>
    </message>
    <message>
      <source>Seconds that a provider may stay silent before the request fails.</source>
      <translation>提供商超过这么多秒没有响应，就判定请求失败。</translation>
    </message>
    <message>
      <source>Seconds to the first token</source>
      <translation>首 token 用时（秒）</translation>
    </message>
    <message>
      <source>Send</source>
      <translation>发送</translation>
    </message>
    <message>
      <source>Send content as plain text</source>
      <translation>以纯文本发送内容</translation>
    </message>
    <message>
      <source>Send no cache marks</source>
      <translation>不发送缓存标记</translation>
    </message>
    <message>
      <source>Send one system message, first</source>
      <translation>只在开头发送一条系统消息</translation>
    </message>
    <message>
      <source>Send reasoning back with every assistant message</source>
      <translation>每条助手消息都回传思考内容</translation>
    </message>
    <message>
      <source>Send system text as the user's</source>
      <translation>将系统提示词作为用户消息发送</translation>
    </message>
    <message>
      <source>Send the output limit as {value}</source>
      <translation>以 {value} 字段发送输出上限</translation>
    </message>
    <message>
      <source>Send tool results as user messages</source>
      <translation>将工具结果作为用户消息发送</translation>
    </message>
    <message>
      <source>Serving</source>
      <translation>服务</translation>
    </message>
    <message>
      <source>Serving on {url}</source>
      <translation>正在 {url} 运行</translation>
    </message>
    <message>
      <source>Set up key file…</source>
      <translation>设置密钥文件…</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Settings are left out, among them that {model} describes images.</source>
      <translation>设置不会导出，包括由 {model} 描述图片这一项。</translation>
    </message>
    <message>
      <source>Shared</source>
      <translation>共享</translation>
    </message>
    <message>
      <source>Show</source>
      <translation>显示</translation>
    </message>
    <message>
      <source>Show all models</source>
      <translation>显示全部模型</translation>
    </message>
    <message>
      <source>Show embedding, speech, image and retired models ({count})</source>
      <translation>显示嵌入、语音、图像及已弃用的模型（{count}）</translation>
    </message>
    <message>
      <source>Show failed requests</source>
      <translation>查看失败的请求</translation>
    </message>
    <message>
      <source>Show folder</source>
      <translation>打开所在文件夹</translation>
    </message>
    <message>
      <source>Show in VS Code</source>
      <translation>在 VS Code 中显示</translation>
    </message>
    <message>
      <source>Show log</source>
      <translation>查看日志</translation>
    </message>
    <message>
      <source>Show or hide in VS Code</source>
      <translation>在 VS Code 中显示或隐藏</translation>
    </message>
    <message>
      <source>Show these requests</source>
      <translation>查看这些请求</translation>
    </message>
    <message>
      <source>Show today's cost</source>
      <translation>查看今日费用</translation>
    </message>
    <message>
      <source>Shown in VS Code</source>
      <translation>显示在 VS Code 中</translation>
    </message>
    <message>
      <source>Sign tool calls whose signature is lost</source>
      <translation>为丢失签名的工具调用补上签名</translation>
    </message>
    <message>
      <source>SiliconFlow (China)</source>
      <translation>硅基流动（中国）</translation>
    </message>
    <message>
      <source>SiliconFlow (international)</source>
      <translation>硅基流动（国际）</translation>
    </message>
    <message>
      <source>Simplify tool schemas</source>
      <translation>简化工具的 Schema</translation>
    </message>
    <message>
      <source>Since last time: {new} new, {gone} gone</source>
      <translation>与上次相比：新增 {new} 个，下架 {gone} 个</translation>
    </message>
    <message>
      <source>Since this message, the model has changed: {paths}

Undo those changes before it answers again?</source>
      <translation>这条消息之后，模型改动过：{paths}

重新回复前，要先撤销这些改动吗？</translation>
    </message>
    <message>
      <source>Skip</source>
      <translation>跳过</translation>
    </message>
    <message>
      <source>Skipped, since it takes no tools.</source>
      <translation>已跳过：不支持工具。</translation>
    </message>
    <message>
      <source>Skipped, since its provider is switched off.</source>
      <translation>已跳过：提供商已停用。</translation>
    </message>
    <message>
      <source>Skipped, since the prompt is over its input limit of {count} tokens.</source>
      <translation>已跳过：提示词超出输入上限（{count} token）。</translation>
    </message>
    <message>
      <source>Sort by</source>
      <translation>排序方式</translation>
    </message>
    <message>
      <source>Speed</source>
      <translation>速度</translation>
    </message>
    <message>
      <source>Start</source>
      <translation>开始</translation>
    </message>
    <message>
      <source>Start at login</source>
      <translation>开机自动启动</translation>
    </message>
    <message>
      <source>Start hidden in the tray</source>
      <translation>启动时隐藏到托盘</translation>
    </message>
    <message>
      <source>Start-up</source>
      <translation>启动</translation>
    </message>
    <message>
      <source>Starting…</source>
      <translation>正在启动…</translation>
    </message>
    <message>
      <source>Statistics cannot be kept ({cause}). Requests are not affected. Free some disk space, or clear them.</source>
      <translation>无法保存统计数据（{cause}），请求不受影响。请释放磁盘空间，或清空统计数据。</translation>
    </message>
    <message>
      <source>Status</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Step {number}</source>
      <translation>第 {number} 步</translation>
    </message>
    <message>
      <source>Step {number} ({name})</source>
      <translation>第 {number} 步（{name}）</translation>
    </message>
    <message>
      <source>Still no models? A Copilot Business or Enterprise policy can block custom models: ask your administrator.</source>
      <translation>仍然看不到模型？Copilot Business 或 Enterprise 的策略可能禁用了自定义模型，请咨询管理员。</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop and leave</source>
      <translation>停止并离开</translation>
    </message>
    <message>
      <source>Stop sorting</source>
      <translation>取消排序</translation>
    </message>
    <message>
      <source>Stop syncing</source>
      <translation>停止同步</translation>
    </message>
    <message>
      <source>Stop the reply</source>
      <translation>终止回复</translation>
    </message>
    <message>
      <source>Stop trusting</source>
      <translation>取消信任</translation>
    </message>
    <message>
      <source>Stopped after {count} rounds.</source>
      <translation>已达到 {count} 轮，自动停止。</translation>
    </message>
    <message>
      <source>Stopped.</source>
      <translation>已停止。</translation>
    </message>
    <message>
      <source>Stopped: the model kept repeating {tool}.</source>
      <translation>已停止：模型一直在重复调用 {tool}。</translation>
    </message>
    <message>
      <source>Streaming</source>
      <translation>流式传输</translation>
    </message>
    <message>
      <source>Succeeded</source>
      <translation>成功</translation>
    </message>
    <message>
      <source>Successes</source>
      <translation>成功</translation>
    </message>
    <message>
      <source>Such as low, medium, high</source>
      <translation>例如 low, medium, high</translation>
    </message>
    <message>
      <source>Switch on</source>
      <translation>开启</translation>
    </message>
    <message>
      <source>Switch provider off</source>
      <translation>停用提供商</translation>
    </message>
    <message>
      <source>Switch provider off or on</source>
      <translation>停用或启用提供商</translation>
    </message>
    <message>
      <source>Switch provider on</source>
      <translation>启用提供商</translation>
    </message>
    <message>
      <source>Switch thinking off with {value}</source>
      <translation>用 {value} 关闭思考</translation>
    </message>
    <message>
      <source>Switched off for MCP.</source>
      <translation>未对 MCP 开放。</translation>
    </message>
    <message>
      <source>Switched off {what}.</source>
      <translation>已停用 {what}。</translation>
    </message>
    <message>
      <source>Switched off, and not listed: {names}</source>
      <translation>已停用，未列出：{names}</translation>
    </message>
    <message>
      <source>Switched on</source>
      <translation>启用</translation>
    </message>
    <message>
      <source>Switched on {what}.</source>
      <translation>已启用 {what}。</translation>
    </message>
    <message>
      <source>Sync through a folder…</source>
      <translation>通过文件夹同步…</translation>
    </message>
    <message>
      <source>System prompt</source>
      <translation>系统提示词</translation>
    </message>
    <message>
      <source>TLS failed</source>
      <translation>TLS 失败</translation>
    </message>
    <message>
      <source>TLS failed. Check http or https in the address, and that your system trusts the certificate.</source>
      <translation>TLS 连接失败。请检查地址应为 http 还是 https，并确认系统信任该证书。</translation>
    </message>
    <message>
      <source>Tab indents. Press Escape to leave the editor.</source>
      <translation>Tab 键用于缩进。按 Esc 离开编辑器。</translation>
    </message>
    <message>
      <source>Takes the place of {part} in the endpoint.</source>
      <translation>用于替换接口地址中的 {part}。</translation>
    </message>
    <message>
      <source>Temperature</source>
      <translation>温度</translation>
    </message>
    <message>
      <source>Template</source>
      <translation>模板</translation>
    </message>
    <message>
      <source>Terminal agents</source>
      <translation>终端智能体</translation>
    </message>
    <message>
      <source>Test connection</source>
      <translation>测试连接</translation>
    </message>
    <message>
      <source>Tests the values above and fills in the form. Uses about 1,000 tokens.</source>
      <translation>用上面的值进行测试并填写表单，约消耗 1,000 token。</translation>
    </message>
    <message>
      <source>Text is expected here. Put it in quotes if it starts with a bracket.</source>
      <translation>此处应为文本。如果以括号开头，请加上引号。</translation>
    </message>
    <message>
      <source>That costs about {usual}, or up to {high} if they think at length.</source>
      <translation>预计花费 {usual}；若模型思考较久，可能达到 {high}。</translation>
    </message>
    <message>
      <source>The JSON is nested too deeply.</source>
      <translation>JSON 嵌套过深。</translation>
    </message>
    <message>
      <source>The YAML is nested over {limit} levels deep.</source>
      <translation>YAML 的嵌套超过了 {limit} 层。</translation>
    </message>
    <message>
      <source>The actions use each other in a cycle: {chain}</source>
      <translation>这些 action 循环引用：{chain}</translation>
    </message>
    <message>
      <source>The address has no valid host name and port. Fill in any part in braces.</source>
      <translation>地址中没有有效的主机名和端口。花括号中的部分需要替换为实际值。</translation>
    </message>
    <message>
      <source>The address holds a key or password. Put it in the key field or in a header.</source>
      <translation>地址中含有密钥或密码。请将其填入密钥栏或请求头。</translation>
    </message>
    <message>
      <source>The address must start with http:// or https://.</source>
      <translation>地址须以 http:// 或 https:// 开头。</translation>
    </message>
    <message>
      <source>The answer came from {other}, not from {model}. Check the model id, unless it is an alias.</source>
      <translation>回复来自 {other}，而不是 {model}。如果这不是别名，请检查模型 ID。</translation>
    </message>
    <message>
      <source>The arguments are wrong. {causes}</source>
      <translation>参数有误。{causes}</translation>
    </message>
    <message>
      <source>The call waited too long for an answer. Call the tool again.</source>
      <translation>等待确认超时，请重新调用该工具。</translation>
    </message>
    <message>
      <source>The call was cancelled.</source>
      <translation>调用已取消。</translation>
    </message>
    <message>
      <source>The catalogue has nothing to offer for these models.</source>
      <translation>模型目录对这些模型没有新的建议。</translation>
    </message>
    <message>
      <source>The catalogue is larger than {size} MB, so the old one stays.</source>
      <translation>模型目录超过 {size} MB，已保留原有目录。</translation>
    </message>
    <message>
      <source>The catalogue knows of vision or thinking in models where it is not ticked.</source>
      <translation>模型目录显示，部分模型支持视觉或思考，但还没有勾选。</translation>
    </message>
    <message>
      <source>The catalogue says that these models can do more than is ticked for them. Those that you leave out here stay as they are, and Addi does not ask again. Thinking can make replies slower and costlier.</source>
      <translation>模型目录显示，以下模型还有未勾选的能力。这次不选的将保持原样，以后不再提醒。开启思考可能使回复变慢、费用增加。</translation>
    </message>
    <message>
      <source>The catalogue was updated.</source>
      <translation>模型目录已更新。</translation>
    </message>
    <message>
      <source>The chart shows</source>
      <translation>图表内容</translation>
    </message>
    <message>
      <source>The chat takes about {held} of the {limit} tokens that the model can read ({share}). From {due} on, older results are shortened.</source>
      <translation>模型最多可读取 {limit} token，当前聊天约占 {held}（{share}）。达到 {due} 后，较早的结果会被缩短。</translation>
    </message>
    <message>
      <source>The client sent</source>
      <translation>客户端发出的内容</translation>
    </message>
    <message>
      <source>The connection failed. Check your network, and whether it needs a proxy.</source>
      <translation>连接失败。请检查网络，以及是否需要代理。</translation>
    </message>
    <message>
      <source>The context window is {value} tokens</source>
      <translation>上下文窗口为 {value} token</translation>
    </message>
    <message>
      <source>The conversation is too long for this model. Shorten it or start a new one.</source>
      <translation>聊天内容超出了此模型的长度限制，请精简内容或新建聊天。</translation>
    </message>
    <message>
      <source>The cost is by the catalogue's price at this provider.</source>
      <translation>费用按模型目录中该提供商的价格计算。</translation>
    </message>
    <message>
      <source>The cost is by the maker's price, since the catalogue has none at this provider.</source>
      <translation>模型目录中没有该提供商的价格，费用按模型厂商的官方价格计算。</translation>
    </message>
    <message>
      <source>The cost is by the price in the model's form.</source>
      <translation>费用按模型表单中填写的价格计算。</translation>
    </message>
    <message>
      <source>The editor could not be started.</source>
      <translation>无法启动编辑器。</translation>
    </message>
    <message>
      <source>The editor does not answer, so it may have unsaved changes to this file.</source>
      <translation>编辑器没有响应，其中可能有此文件未保存的更改。</translation>
    </message>
    <message>
      <source>The editor would not just show {path}. Open it by hand.</source>
      <translation>编辑器不会把 {path} 当作普通文件显示，请手动打开。</translation>
    </message>
    <message>
      <source>The export would be larger than {size} MB, which Addi cannot import.</source>
      <translation>导出的文件会超过 {size} MB，Addi 将无法导入。</translation>
    </message>
    <message>
      <source>The file cannot be imported: {cause}.</source>
      <translation>无法导入该文件：{cause}。</translation>
    </message>
    <message>
      <source>The file has its key.</source>
      <translation>文件中包含密钥。</translation>
    </message>
    <message>
      <source>The file has no models other than those that Addi or Copilot provides.</source>
      <translation>除 Addi 或 Copilot 自带的模型外，文件中没有其他模型。</translation>
    </message>
    <message>
      <source>The file has no providers.</source>
      <translation>文件中没有提供商。</translation>
    </message>
    <message>
      <source>The file is damaged or cut short.</source>
      <translation>文件已损坏或不完整。</translation>
    </message>
    <message>
      <source>The file is encrypted. Enter its password.</source>
      <translation>文件已加密，请输入密码。</translation>
    </message>
    <message>
      <source>The file is encrypted. Give its password with --password-stdin.</source>
      <translation>文件已加密，请通过 --password-stdin 提供密码。</translation>
    </message>
    <message>
      <source>The file is larger than {size} MB.</source>
      <translation>文件超过了 {size} MB。</translation>
    </message>
    <message>
      <source>The file only has a stand-in for its value.</source>
      <translation>文件中只有占位符，没有实际的值。</translation>
    </message>
    <message>
      <source>The file's key replaces the saved one ({fields}).</source>
      <translation>文件中的密钥将替换已保存的密钥（{fields}）。</translation>
    </message>
    <message>
      <source>The file's name must end in .vsix: {path}</source>
      <translation>文件名须以 .vsix 结尾：{path}</translation>
    </message>
    <message>
      <source>The folder that holds VS Code's settings.json</source>
      <translation>VS Code 的 settings.json 所在的文件夹</translation>
    </message>
    <message>
      <source>The form has an error, or no longer names {model}, so it was not filled in.</source>
      <translation>表单有错误，或模型已不是 {model}，因此没有填入。</translation>
    </message>
    <message>
      <source>The header {name} must be one line of ASCII text.</source>
      <translation>请求头 {name} 必须是单行 ASCII 文本。</translation>
    </message>
    <message>
      <source>The host name was not found. Check the address and your network.</source>
      <translation>找不到该主机名。请检查地址和网络。</translation>
    </message>
    <message>
      <source>The images go to {provider}.</source>
      <translation>图片会发送给 {provider}。</translation>
    </message>
    <message>
      <source>The import was undone.</source>
      <translation>已撤销导入。</translation>
    </message>
    <message>
      <source>The input limit is {value} tokens</source>
      <translation>输入上限为 {value} token</translation>
    </message>
    <message>
      <source>The key file is locked, so providers that need a key cannot be used yet.</source>
      <translation>密钥文件已锁定，需要密钥的提供商暂时无法使用。</translation>
    </message>
    <message>
      <source>The key file is locked. Enter its passphrase in Addi, or set ADDI_PASSPHRASE.</source>
      <translation>密钥文件已锁定。请在 Addi 中输入口令，或设置 ADDI_PASSPHRASE。</translation>
    </message>
    <message>
      <source>The key holds characters that no key has. Copy it again from the provider.</source>
      <translation>密钥中含有不该出现的字符。请从提供商处重新复制。</translation>
    </message>
    <message>
      <source>The keyring no longer has the earlier value of {field}. Enter it in {path} again.</source>
      <translation>密钥环中已没有 {field} 原来的值，请在 {path} 中重新填写。</translation>
    </message>
    <message>
      <source>The last good copy is back. The damaged file is kept as {path}.</source>
      <translation>已恢复到最近一次完好的副本。损坏的文件保留为 {path}。</translation>
    </message>
    <message>
      <source>The least thinking budget is {value} tokens</source>
      <translation>思考预算最少为 {value} token</translation>
    </message>
    <message>
      <source>The list now gives other limits or abilities. Add saves them.</source>
      <translation>列表给出的上限或能力已有变化，点击“添加”即可保存。</translation>
    </message>
    <message>
      <source>The model called the test tool.</source>
      <translation>模型调用了测试工具。</translation>
    </message>
    <message>
      <source>The model did not name the image's color: “{words}”.</source>
      <translation>模型没有说对图片的颜色：“{words}”。</translation>
    </message>
    <message>
      <source>The model ended its turn without an answer.</source>
      <translation>模型没有回复就结束了。</translation>
    </message>
    <message>
      <source>The model gave no answer, although it was asked again. Try again, or pick another model.</source>
      <translation>重新请求后，模型仍然没有给出回复。请重试，或换一个模型。</translation>
    </message>
    <message>
      <source>The model is still working in this chat.</source>
      <translation>此聊天中的任务还在进行。</translation>
    </message>
    <message>
      <source>The model named the colors of two images: “{a}”, “{b}”.</source>
      <translation>模型说对了两张图片的颜色：“{a}”、“{b}”。</translation>
    </message>
    <message>
      <source>The model printed its call as text, and Addi rescued it.</source>
      <translation>模型把工具调用写成了普通文本，Addi 已转为真正的调用。</translation>
    </message>
    <message>
      <source>The model printed its call as text. Turn on rescue, and verify again.</source>
      <translation>模型把工具调用写成了普通文本。请开启“文本转调用”后重新验证。</translation>
    </message>
    <message>
      <source>The model reasoned before it answered.</source>
      <translation>模型在回复前进行了思考。</translation>
    </message>
    <message>
      <source>The model tried to change files, but writing is off.</source>
      <translation>模型想修改文件，但你还没有允许写入。</translation>
    </message>
    <message>
      <source>The model used up its output on thinking before it answered.</source>
      <translation>思考用尽了输出上限，模型没来得及回复。</translation>
    </message>
    <message>
      <source>The model wrote a tool call that cannot be used. Try again.</source>
      <translation>模型生成的工具调用无法使用。请重试。</translation>
    </message>
    <message>
      <source>The model wrote nothing to time.</source>
      <translation>模型没有输出，无法计时。</translation>
    </message>
    <message>
      <source>The network proxy failed. Check that it is running, and its address and password.</source>
      <translation>网络代理连接失败。请确认代理正在运行，并检查其地址和密码。</translation>
    </message>
    <message>
      <source>The number of the group that captures the tool to force</source>
      <translation>捕获工具名的分组序号，该工具将被强制调用</translation>
    </message>
    <message>
      <source>The old token stops working at once. Connected clients are updated and need Reload Window or a restart; others need the new token from the Clients page.</source>
      <translation>旧令牌会立即失效。已连接的客户端会自动更新，之后需要“重新加载窗口”或重新启动；其他客户端需从“客户端”页获取新令牌。</translation>
    </message>
    <message>
      <source>The output guard's flags may only be the letters d, g, i, m, s, u, v and y.</source>
      <translation>输出防护的标志只能是字母 d、g、i、m、s、u、v 和 y。</translation>
    </message>
    <message>
      <source>The output limit is {value} tokens</source>
      <translation>输出上限为 {value} token</translation>
    </message>
    <message>
      <source>The page is over the limit of {size} MB.</source>
      <translation>网页超过了 {size} MB 的上限。</translation>
    </message>
    <message>
      <source>The passphrase does not open {path}.</source>
      <translation>此口令无法打开 {path}。</translation>
    </message>
    <message>
      <source>The password is empty.</source>
      <translation>密码为空。</translation>
    </message>
    <message>
      <source>The password is not UTF-8 text. Type it in a terminal instead of piping it.</source>
      <translation>密码不是 UTF-8 文本。请直接在终端中输入，不要通过管道传入。</translation>
    </message>
    <message>
      <source>The password is too short. Use at least {count} characters.</source>
      <translation>密码太短，请至少输入 {count} 个字符。</translation>
    </message>
    <message>
      <source>The password is wrong, or the file is damaged.</source>
      <translation>密码错误，或文件已损坏。</translation>
    </message>
    <message>
      <source>The pattern cannot be used: {cause}</source>
      <translation>无法使用此匹配模式：{cause}</translation>
    </message>
    <message>
      <source>The prompt is empty.</source>
      <translation>提示词为空。</translation>
    </message>
    <message>
      <source>The provider answered “{words}”.</source>
      <translation>提供商返回：“{words}”。</translation>
    </message>
    <message>
      <source>The provider does not serve this region or network. Check the network proxy.</source>
      <translation>提供商不支持当前地区或网络，请检查网络代理。</translation>
    </message>
    <message>
      <source>The provider does not state the context window, and measuring it would bill a full prompt.</source>
      <translation>提供商没有给出上下文窗口，而实测需要为一整段超长提示词付费。</translation>
    </message>
    <message>
      <source>The provider failed while answering. Try again.</source>
      <translation>提供商在回复时出错。请重试。</translation>
    </message>
    <message>
      <source>The provider got</source>
      <translation>提供商收到的内容</translation>
    </message>
    <message>
      <source>The provider is overloaded or down. Try again shortly, or pick another model.</source>
      <translation>提供商过载或不可用。请稍后重试，或改用其他模型。</translation>
    </message>
    <message>
      <source>The provider lists no models. Add them by hand.</source>
      <translation>提供商没有列出任何模型，请手动添加。</translation>
    </message>
    <message>
      <source>The provider lists similar ids: {ids}</source>
      <translation>提供商列出了相近的 ID：{ids}</translation>
    </message>
    <message>
      <source>The provider named it when it refused an earlier request.</source>
      <translation>这个数值来自提供商之前的报错。</translation>
    </message>
    <message>
      <source>The provider needs this, so the results hold with it: {lesson}</source>
      <translation>提供商要求如下调整，以上结果均在此前提下测得：{lesson}</translation>
    </message>
    <message>
      <source>The provider no longer lists it.</source>
      <translation>提供商的列表中已没有该模型。</translation>
    </message>
    <message>
      <source>The provider refused the request. Check the model's settings in Addi.</source>
      <translation>提供商拒绝了请求。请检查 Addi 中该模型的设置。</translation>
    </message>
    <message>
      <source>The provider refuses a thinking effort, and the model did not think without one.</source>
      <translation>提供商不接受思考强度参数；不带该参数时，模型没有思考。</translation>
    </message>
    <message>
      <source>The provider refuses any output limit, so the request went without one.</source>
      <translation>提供商不接受任何输出上限，因此请求未带上限。</translation>
    </message>
    <message>
      <source>The provider refuses the typed output limit of {limit:,}.</source>
      <translation>提供商拒绝手动填写的输出上限 {limit:,}。</translation>
    </message>
    <message>
      <source>The provider reported the cost.</source>
      <translation>费用由提供商报告。</translation>
    </message>
    <message>
      <source>The provider states “{words}”.</source>
      <translation>提供商给出的信息是“{words}”。</translation>
    </message>
    <message>
      <source>The provider went silent. Try again, or allow a longer silence in Addi's settings.</source>
      <translation>提供商长时间没有响应。请重试，或在 Addi 的设置中延长等待时间。</translation>
    </message>
    <message>
      <source>The provider's content filter stopped this request. Rephrase it.</source>
      <translation>请求被提供商的内容审核拦截。请换一种说法。</translation>
    </message>
    <message>
      <source>The provider's default</source>
      <translation>提供商的默认值</translation>
    </message>
    <message>
      <source>The rate limit was reached. Wait a moment and try again.</source>
      <translation>请求过于频繁，已被限流，请稍后重试。</translation>
    </message>
    <message>
      <source>The reply broke off before it was complete. Try again.</source>
      <translation>回复在完成前中断。请重试。</translation>
    </message>
    <message>
      <source>The reply broke off before its end.</source>
      <translation>回复在结束前中断了。</translation>
    </message>
    <message>
      <source>The reply is not in the expected form. Check the provider's address and protocol.</source>
      <translation>回复的格式不符合预期。请检查提供商的地址和协议。</translation>
    </message>
    <message>
      <source>The reply reached the model's output limit.</source>
      <translation>回复已达到模型的输出上限。</translation>
    </message>
    <message>
      <source>The reply still matched output guard pattern {number} after {count} retries. Try again, or change the guard in Addi.</source>
      <translation>重试 {count} 次后，回复仍匹配输出防护的第 {number} 条正则。请重试，或在 Addi 中修改输出防护。</translation>
    </message>
    <message>
      <source>The repository's files are outside the workspace.</source>
      <translation>此仓库的文件位于工作区之外。</translation>
    </message>
    <message>
      <source>The request cannot be read: {cause}.</source>
      <translation>无法读取请求：{cause}。</translation>
    </message>
    <message>
      <source>The request is larger than {size} MB.</source>
      <translation>请求超过了 {size} MB。</translation>
    </message>
    <message>
      <source>The request uses {name}, which Addi cannot translate for this model. Leave it out, or pick a model whose provider speaks the client's protocol.</source>
      <translation>请求用到了 {name}，Addi 无法为这个模型转换它。请去掉它，或改用提供商与客户端协议相同的模型。</translation>
    </message>
    <message>
      <source>The request's {field} is missing or has the wrong form.</source>
      <translation>请求中的 {field} 缺失或格式不对。</translation>
    </message>
    <message>
      <source>The same model elsewhere</source>
      <translation>其他提供商的同款模型</translation>
    </message>
    <message>
      <source>The saved key does not follow to the new address.</source>
      <translation>已保存的密钥不会用于新地址。</translation>
    </message>
    <message>
      <source>The saved secrets belong to {origin}. Enter them for the new address, or press Show to reuse them.</source>
      <translation>已保存的密钥属于 {origin}。请为新地址重新输入，或点击“显示”以将其用于新地址。</translation>
    </message>
    <message>
      <source>The server accepts any output limit, so its real one cannot be measured.</source>
      <translation>服务器接受任意输出上限，因此测不出真实值。</translation>
    </message>
    <message>
      <source>The setting {name} changes from {old} to {new}.</source>
      <translation>设置项 {name} 将从 {old} 改为 {new}。</translation>
    </message>
    <message>
      <source>The system keyring is locked or refused access ({cause}). Saved keys are intact: unlock the keyring and try again.</source>
      <translation>系统密钥环已锁定或拒绝访问（{cause}）。已保存的密钥完好无损，请解锁密钥环后重试。</translation>
    </message>
    <message>
      <source>The system keyring is not answering. Unlock it: its dialog may be behind another window. Saved keys are intact.</source>
      <translation>系统密钥环没有响应。请将其解锁：解锁对话框可能被其他窗口挡住了。已保存的密钥完好无损。</translation>
    </message>
    <message>
      <source>The test failed. {cause}</source>
      <translation>测试失败。{cause}</translation>
    </message>
    <message>
      <source>The tests of case() must be true or false.</source>
      <translation>case() 的条件必须是 true 或 false。</translation>
    </message>
    <message>
      <source>The tool cannot be run.
{causes}</source>
      <translation>无法运行此工具。
{causes}</translation>
    </message>
    <message>
      <source>The tool failed unexpectedly: {cause}</source>
      <translation>工具意外出错：{cause}</translation>
    </message>
    <message>
      <source>The tool succeeded and printed nothing.</source>
      <translation>工具运行成功，没有输出。</translation>
    </message>
    <message>
      <source>The two entries differ.</source>
      <translation>两次输入不一致。</translation>
    </message>
    <message>
      <source>The typed limits do not fit the window of {window:,} tokens.</source>
      <translation>手动填写的上限超出了上下文窗口（{window:,} token）。</translation>
    </message>
    <message>
      <source>The value for {name} is over the limit of {limit} bytes. Pass it in a file.</source>
      <translation>{name} 的值超过了 {limit} 字节的上限。请改用文件传递。</translation>
    </message>
    <message>
      <source>The window needs system libraries. Install them with: sudo {command}</source>
      <translation>显示窗口需要一些系统库。请用以下命令安装：sudo {command}</translation>
    </message>
    <message>
      <source>The window needs these system libraries: {names}</source>
      <translation>显示窗口需要以下系统库：{names}</translation>
    </message>
    <message>
      <source>The window of {window:,} tokens, less the output limit.</source>
      <translation>上下文窗口（{window:,} token）减去输出上限。</translation>
    </message>
    <message>
      <source>The working directory {path} does not exist.</source>
      <translation>工作目录 {path} 不存在。</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>There are no models yet. Add them in the app, or with addi import.</source>
      <translation>还没有模型。请在应用中添加，或用 addi import 导入。</translation>
    </message>
    <message>
      <source>There are no requests in this period.</source>
      <translation>这段时间内没有请求。</translation>
    </message>
    <message>
      <source>There are no tools yet. Put a YAML file in {path}, or in .addi/public here.</source>
      <translation>还没有工具。请把 YAML 文件放进 {path}，或当前文件夹的 .addi/public。</translation>
    </message>
    <message>
      <source>There is no action.yml in {path}.</source>
      <translation>{path} 中没有 action.yml。</translation>
    </message>
    <message>
      <source>There is no display.</source>
      <translation>没有可用的图形界面。</translation>
    </message>
    <message>
      <source>There is no function {name}.</source>
      <translation>没有名为 {name} 的函数。</translation>
    </message>
    <message>
      <source>There is no import to undo.</source>
      <translation>没有可撤销的导入。</translation>
    </message>
    <message>
      <source>There is no input {name}. The inputs are: {known}</source>
      <translation>没有名为 {name} 的输入。可用的输入有：{known}</translation>
    </message>
    <message>
      <source>There is no terminal {name}. The ids are: {known}</source>
      <translation>没有终端 {name}。现有的 id：{known}</translation>
    </message>
    <message>
      <source>There is no tool {name}. {reason}</source>
      <translation>没有名为 {name} 的工具。{reason}</translation>
    </message>
    <message>
      <source>These answer in its place, in order, and get the prompt.</source>
      <translation>请求失败时，按顺序改用这些模型，提示词也会发给它们。</translation>
    </message>
    <message>
      <source>These pass without a question, in every chat. Untick one to be asked again.</source>
      <translation>以下操作在所有聊天中都无需确认。取消勾选后会重新询问。</translation>
    </message>
    <message>
      <source>These will stop working until you start Addi again: {names}.</source>
      <translation>退出后，{names} 将无法使用，直到再次启动 Addi。</translation>
    </message>
    <message>
      <source>They have that fallback already.</source>
      <translation>所选模型已有此备用模型。</translation>
    </message>
    <message>
      <source>Thinking</source>
      <translation>思考</translation>
    </message>
    <message>
      <source>Thinking effort</source>
      <translation>思考强度</translation>
    </message>
    <message>
      <source>Thinking efforts</source>
      <translation>思考强度</translation>
    </message>
    <message>
      <source>This cannot be empty.</source>
      <translation>此项不能为空。</translation>
    </message>
    <message>
      <source>This client reports no folder, and Addi never guesses one. To work in a trusted folder, give its absolute path as addi_workspace, or name it in the URL: /mcp?workspace=PATH</source>
      <translation>此客户端没有告知文件夹，Addi 也不会去猜。要在受信任的文件夹中运行，请通过 addi_workspace 传入它的绝对路径，或在 URL 中指定：/mcp?workspace=路径</translation>
    </message>
    <message>
      <source>This deletes your providers, keys, chats, statistics and logs from this computer, takes Addi out of VS Code and your agents, and quits. It cannot be undone. A synced config and your own tool files stay.</source>
      <translation>这将从本机删除你的提供商、密钥、聊天记录、统计数据和日志，从 VS Code 和各智能体中移除 Addi，然后退出，且无法撤销。同步的配置和你自己的工具文件会保留。</translation>
    </message>
    <message>
      <source>This folder has over {limit} entries; the rest are not read.</source>
      <translation>此文件夹中的条目超过 {limit} 个，其余的不会读取。</translation>
    </message>
    <message>
      <source>This if mixes text with ${{{{ }}}}, so it is text and nearly always passes. Put all of it inside.</source>
      <translation>这个 if 混用了文本和 ${{{{ }}}}，结果是文本，几乎总会成立。请把整个条件写在花括号内。</translation>
    </message>
    <message>
      <source>This is a Markdown code fence. Remove it, and the one at the other end.</source>
      <translation>这是 Markdown 的代码块标记。请把它和另一端的标记一起删掉。</translation>
    </message>
    <message>
      <source>This is a command line, but the shell expects JavaScript. Use shell: bash.</source>
      <translation>这是一条命令行，但该 shell 需要 JavaScript。请改用 shell: bash。</translation>
    </message>
    <message>
      <source>This is a masked key. Copy the whole key from the provider.</source>
      <translation>这是脱敏后的密钥。请从提供商处复制完整密钥。</translation>
    </message>
    <message>
      <source>This is not Addi's token. Press Connect in Addi again, or use what addi token prints.</source>
      <translation>这不是 Addi 的本地令牌。请在 Addi 中重新点击“连接”，或使用 addi token 输出的令牌。</translation>
    </message>
    <message>
      <source>This is not UTF-8 text, or it has a control character. Save the file as UTF-8.</source>
      <translation>这不是 UTF-8 文本，或含有控制字符。请以 UTF-8 保存文件。</translation>
    </message>
    <message>
      <source>This is not a whole models.dev catalogue (api.json), so the old one stays.</source>
      <translation>这不是完整的 models.dev 模型目录（api.json），已保留原有目录。</translation>
    </message>
    <message>
      <source>This is not usable JSON: {cause}.</source>
      <translation>JSON 无法使用：{cause}。</translation>
    </message>
    <message>
      <source>This is not valid YAML: {cause}</source>
      <translation>不是有效的 YAML：{cause}</translation>
    </message>
    <message>
      <source>This line has a {name} where YAML needs a plain space or colon.</source>
      <translation>此行在 YAML 需要普通空格或半角冒号的位置使用了 {name}。</translation>
    </message>
    <message>
      <source>This model has been deleted in the meantime.</source>
      <translation>此模型已被删除。</translation>
    </message>
    <message>
      <source>This model is missing, is switched off or has no vision. Pick another.</source>
      <translation>此模型不存在、已停用或不支持视觉。请另选一个。</translation>
    </message>
    <message>
      <source>This model or server takes no tools. Turn them on there, or untick Tools in Addi.</source>
      <translation>此模型或服务器不支持工具。请在服务器上启用工具调用，或在 Addi 中取消勾选“工具”。</translation>
    </message>
    <message>
      <source>This model takes no images. Start a chat without them, and untick Vision in Addi.</source>
      <translation>此模型不支持图片。请新建不含图片的聊天，并在 Addi 中取消勾选“视觉”。</translation>
    </message>
    <message>
      <source>This must be one line.</source>
      <translation>此项只能填写一行。</translation>
    </message>
    <message>
      <source>This needs the user's approval, which was not given: {what}</source>
      <translation>此操作需要用户批准，但未获批准：{what}</translation>
    </message>
    <message>
      <source>This one request is over your account's rate limit for tokens, so waiting will not help. Shorten the conversation, or have the limit raised.</source>
      <translation>单个请求就超出了账户的 token 速率限制，等待无法解决。请精简聊天内容，或申请提高限额。</translation>
    </message>
    <message>
      <source>This page</source>
      <translation>手动运行</translation>
    </message>
    <message>
      <source>This page has unsaved or unfinished work.</source>
      <translation>此页面有未保存或未完成的内容。</translation>
    </message>
    <message>
      <source>This plan admits only certain clients, and Addi never poses as one. Use a key that is not tied to a client.</source>
      <translation>该套餐只允许特定客户端使用，Addi 不会冒充它们。请换用不限客户端的密钥。</translation>
    </message>
    <message>
      <source>This provider gave no model list, so these are the catalogue's.</source>
      <translation>该提供商没有返回模型列表，以下模型来自模型目录。</translation>
    </message>
    <message>
      <source>This provider has been deleted in the meantime.</source>
      <translation>此提供商已被删除。</translation>
    </message>
    <message>
      <source>This provider's protocol cannot carry content of type {type}.</source>
      <translation>此提供商的协议无法传送 {type} 类型的内容。</translation>
    </message>
    <message>
      <source>This ran in an empty temporary folder, since removed. {reason}</source>
      <translation>本次在空的临时文件夹中运行，该文件夹已删除。{reason}</translation>
    </message>
    <message>
      <source>This repository's settings make git run these commands. Allow that?</source>
      <translation>此仓库的设置会让 git 运行以下命令。是否允许？</translation>
    </message>
    <message>
      <source>This system has no usable keyring, so Addi can keep keys in a file encrypted with a passphrase. You enter it at each start. A provider can also read its key from an environment variable instead.</source>
      <translation>此系统没有可用的密钥环，Addi 可以把密钥存入用口令加密的文件，每次启动时需输入口令。也可以让提供商改从环境变量读取密钥。</translation>
    </message>
    <message>
      <source>This system has no usable keyring. Keep keys in a passphrase-encrypted key file (set it up in Addi, or set ADDI_PASSPHRASE), or have each provider read its key from an environment variable.</source>
      <translation>此系统没有可用的密钥环。可将密钥存入用口令加密的密钥文件（在 Addi 中设置，或设置 ADDI_PASSPHRASE），也可让各提供商从环境变量读取密钥。</translation>
    </message>
    <message>
      <source>This tool needs a workspace, and none is chosen.</source>
      <translation>此工具需要工作区，但尚未选择。</translation>
    </message>
    <message>
      <source>This tool says that it only reads. Approve it, and it runs without asking.</source>
      <translation>此工具声明为只读。批准后，运行前不再询问。</translation>
    </message>
    <message>
      <source>This workspace's tools are not served. They can run any program as you, so read them before you trust it.</source>
      <translation>此工作区的工具还未加载。这些工具能以你的身份运行任何程序，请先检查内容再信任。</translation>
    </message>
    <message>
      <source>Those with a known price cost nothing extra.</source>
      <translation>价格已知的模型不会产生额外费用。</translation>
    </message>
    <message>
      <source>Three steps, about a minute.</source>
      <translation>只需三步，大约一分钟。</translation>
    </message>
    <message>
      <source>Tick all</source>
      <translation>全选</translation>
    </message>
    <message>
      <source>Tick none</source>
      <translation>全不选</translation>
    </message>
    <message>
      <source>Tick the models to verify.</source>
      <translation>请勾选要验证的模型。</translation>
    </message>
    <message>
      <source>Tick them in the provider's list. Their limits and abilities are filled in.</source>
      <translation>在提供商的列表中勾选模型，上限和能力会自动填好。</translation>
    </message>
    <message>
      <source>Ticked: {box}</source>
      <translation>已勾选：{box}</translation>
    </message>
    <message>
      <source>Ticked: {count:,}, about {tokens:,} tokens.</source>
      <translation>已勾选 {count:,} 个，约需 {tokens:,} token。</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Time-out</source>
      <translation>超时</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>标题</translation>
    </message>
    <message>
      <source>To commit and share: {path}</source>
      <translation>可提交并共享：{path}</translation>
    </message>
    <message>
      <source>To serve this folder's tools, read them and then run: addi tools trust</source>
      <translation>要加载此文件夹中的工具，请先检查内容，再运行：addi tools trust</translation>
    </message>
    <message>
      <source>To test the connection, first add a model on the Models page, and show it in VS Code.</source>
      <translation>要测试连接，请先在“模型”页添加一个模型，并让它在 VS Code 中显示。</translation>
    </message>
    <message>
      <source>Today</source>
      <translation>今天</translation>
    </message>
    <message>
      <source>Today: no requests</source>
      <translation>今天：暂无请求</translation>
    </message>
    <message>
      <source>Today: {requests}</source>
      <translation>今天：{requests}</translation>
    </message>
    <message>
      <source>Today: {requests}, {cost}</source>
      <translation>今天：{requests}，{cost}</translation>
    </message>
    <message>
      <source>Tokens</source>
      <translation>token</translation>
    </message>
    <message>
      <source>Tokens a second</source>
      <translation>每秒 token 数</translation>
    </message>
    <message>
      <source>Tokens/s</source>
      <translation>token/秒</translation>
    </message>
    <message>
      <source>Tokens: {input} in, {output} out</source>
      <translation>输入 {input} token，输出 {output} token</translation>
    </message>
    <message>
      <source>Tool</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Tool calls</source>
      <translation>工具调用</translation>
    </message>
    <message>
      <source>Tool name group</source>
      <translation>工具名分组</translation>
    </message>
    <message>
      <source>Tool name: {name}</source>
      <translation>工具名：{name}</translation>
    </message>
    <message>
      <source>Tool: {name}</source>
      <translation>工具：{name}</translation>
    </message>
    <message>
      <source>Tools</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Top up the account or check its plan.</source>
      <translation>请为账户充值，或检查套餐。</translation>
    </message>
    <message>
      <source>Top up the account or check its plan. A coding plan's key needs that plan's address.</source>
      <translation>请为账户充值或检查套餐。Coding Plan 的密钥须搭配该套餐专用的地址。</translation>
    </message>
    <message>
      <source>Totals</source>
      <translation>汇总</translation>
    </message>
    <message>
      <source>Totals by</source>
      <translation>汇总方式</translation>
    </message>
    <message>
      <source>Translate the client's request, although the protocol is the same</source>
      <translation>即使协议相同，也转换客户端的请求</translation>
    </message>
    <message>
      <source>Trust</source>
      <translation>信任</translation>
    </message>
    <message>
      <source>Try again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Try again later, or download it in a browser and use that file.</source>
      <translation>请稍后重试，或用浏览器下载后从文件更新。</translation>
    </message>
    <message>
      <source>Try now</source>
      <translation>立即重试</translation>
    </message>
    <message>
      <source>Turn printed tool calls into real ones</source>
      <translation>把写成普通文本的工具调用转为真正的调用</translation>
    </message>
    <message>
      <source>Turn thinking off beside tools (the Responses protocol allows both)</source>
      <translation>使用工具时关闭思考（Responses 协议可同时使用两者）</translation>
    </message>
    <message>
      <source>Two providers in the file have the same id.</source>
      <translation>文件中有两个提供商的 ID 相同。</translation>
    </message>
    <message>
      <source>Type</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Type below to try the model. Choose a folder above, and it can also work with your code.</source>
      <translation>在下方输入即可试用模型。在上方选择文件夹后，它还能处理你的代码。</translation>
    </message>
    <message>
      <source>Type or paste a reply to try the patterns on</source>
      <translation>输入或粘贴一段回复来测试正则</translation>
    </message>
    <message>
      <source>Undecided</source>
      <translation>无法判定</translation>
    </message>
    <message>
      <source>Undo</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>Undo them first</source>
      <translation>先撤销</translation>
    </message>
    <message>
      <source>Undo was interrupted ({cause}). Try it again.</source>
      <translation>撤销中断（{cause}），请重试。</translation>
    </message>
    <message>
      <source>Undone: {change}</source>
      <translation>已撤销“{change}”</translation>
    </message>
    <message>
      <source>Undone: {paths}</source>
      <translation>已撤销：{paths}</translation>
    </message>
    <message>
      <source>Unhid {what}.</source>
      <translation>已取消隐藏 {what}。</translation>
    </message>
    <message>
      <source>Unhide</source>
      <translation>取消隐藏</translation>
    </message>
    <message>
      <source>Unicode has no such property</source>
      <translation>Unicode 没有这个属性</translation>
    </message>
    <message>
      <source>Uninstall</source>
      <translation>卸载</translation>
    </message>
    <message>
      <source>Unknown</source>
      <translation>未知</translation>
    </message>
    <message>
      <source>Unknown client</source>
      <translation>未知客户端</translation>
    </message>
    <message>
      <source>Unknown models</source>
      <translation>未知模型</translation>
    </message>
    <message>
      <source>Unknown repair {name}</source>
      <translation>未知的自动调整 {name}</translation>
    </message>
    <message>
      <source>Unlock…</source>
      <translation>解锁…</translation>
    </message>
    <message>
      <source>Unpin</source>
      <translation>取消固定</translation>
    </message>
    <message>
      <source>Unsaved changes</source>
      <translation>有未保存的更改</translation>
    </message>
    <message>
      <source>Until the next import, addi import --undo takes this back, keys included.</source>
      <translation>下次导入之前，可以用 addi import --undo 撤销本次导入，密钥也会一并恢复。</translation>
    </message>
    <message>
      <source>Untitled</source>
      <translation>未命名</translation>
    </message>
    <message>
      <source>Unverified</source>
      <translation>未验证</translation>
    </message>
    <message>
      <source>Unverified: {count:,}</source>
      <translation>{count:,} 个未验证</translation>
    </message>
    <message>
      <source>Update</source>
      <translation>更新</translation>
    </message>
    <message>
      <source>Update from a file…</source>
      <translation>从文件更新…</translation>
    </message>
    <message>
      <source>Update from models.dev</source>
      <translation>从 models.dev 更新</translation>
    </message>
    <message>
      <source>Update the catalogue from models.dev</source>
      <translation>从 models.dev 更新模型目录</translation>
    </message>
    <message>
      <source>Use only letters, digits, dots, hyphens and underscores.</source>
      <translation>只能包含字母、数字、点、连字符和下划线。</translation>
    </message>
    <message>
      <source>Use short tool call ids</source>
      <translation>使用较短的工具调用 ID</translation>
    </message>
    <message>
      <source>Use the dark theme</source>
      <translation>切换到深色主题</translation>
    </message>
    <message>
      <source>Use the light theme</source>
      <translation>切换到浅色主题</translation>
    </message>
    <message>
      <source>Use the nearest thinking effort in place of {efforts}</source>
      <translation>思考强度为 {efforts} 时，改用最接近的一档</translation>
    </message>
    <message>
      <source>Use these settings, and a model id copied from the Models page.</source>
      <translation>使用以下设置，模型 ID 可从“模型”页复制。</translation>
    </message>
    <message>
      <source>Use up to {limit} English letters, digits, _ and -, starting with a letter.</source>
      <translation>请使用英文字母、数字、_ 和 -，以字母开头，最多 {limit} 个字符。</translation>
    </message>
    <message>
      <source>Use {scope}</source>
      <translation>使用 {scope}</translation>
    </message>
    <message>
      <source>Used by another Addi</source>
      <translation>已被另一份 Addi 使用</translation>
    </message>
    <message>
      <source>VS Code was not found, so {path} cannot be opened.</source>
      <translation>未找到 VS Code，无法打开 {path}。</translation>
    </message>
    <message>
      <source>VS Code, Claude Code, Codex, OpenCode or Copilot CLI gets your models.</source>
      <translation>让 VS Code、Claude Code、Codex、OpenCode 或 Copilot CLI 用上你的模型。</translation>
    </message>
    <message>
      <source>VS Code: last request {when}</source>
      <translation>VS Code 上次请求：{when}</translation>
    </message>
    <message>
      <source>VS Code: no request yet</source>
      <translation>VS Code：尚无请求</translation>
    </message>
    <message>
      <source>VS Code: not connected</source>
      <translation>VS Code：未连接</translation>
    </message>
    <message>
      <source>Verified</source>
      <translation>已验证</translation>
    </message>
    <message>
      <source>Verify</source>
      <translation>验证</translation>
    </message>
    <message>
      <source>Verify &amp; Detect</source>
      <translation>验证与检测</translation>
    </message>
    <message>
      <source>Verify all models…</source>
      <translation>验证所有模型…</translation>
    </message>
    <message>
      <source>Verify the selected models…</source>
      <translation>验证所选模型…</translation>
    </message>
    <message>
      <source>Verify tries limits on purpose, so its refused requests do not count as failures. Its cost counts.</source>
      <translation>验证会故意试探上限，所以被拒的请求不算失败，但费用照常计入。</translation>
    </message>
    <message>
      <source>Verify…</source>
      <translation>验证…</translation>
    </message>
    <message>
      <source>Version</source>
      <translation>版本</translation>
    </message>
    <message>
      <source>Vision</source>
      <translation>视觉</translation>
    </message>
    <message>
      <source>Wait for the reply, or stop it.</source>
      <translation>请等待回复完成，或先停止。</translation>
    </message>
    <message>
      <source>Waiting for you</source>
      <translation>等待你确认</translation>
    </message>
    <message>
      <source>Waiting for {model}…</source>
      <translation>正在等待 {model}…</translation>
    </message>
    <message>
      <source>Warning</source>
      <translation>警告</translation>
    </message>
    <message>
      <source>Website</source>
      <translation>网站</translation>
    </message>
    <message>
      <source>Went on to {name}: {cause}</source>
      <translation>已改用 {name}：{cause}</translation>
    </message>
    <message>
      <source>What has been changed since was left as it is ({count}).</source>
      <translation>有 {count} 项后来又改动过，这些改动已保留。</translation>
    </message>
    <message>
      <source>What your models can do</source>
      <translation>模型能力</translation>
    </message>
    <message>
      <source>When a selected model and its present fallbacks fail, the prompt goes to the model that you pick here.</source>
      <translation>所选模型及其现有的备用模型都失败时，提示词会发给你在这里选择的模型。</translation>
    </message>
    <message>
      <source>Where Addi stepped in</source>
      <translation>Addi 调整过的请求</translation>
    </message>
    <message>
      <source>Where both apply, {winner} is used: it has the same name.</source>
      <translation>与 {winner} 重名，同时可用时以它为准。</translation>
    </message>
    <message>
      <source>Window of {size} or more</source>
      <translation>上下文窗口不小于 {size}</translation>
    </message>
    <message>
      <source>With its aliases filled in, this file is too large.</source>
      <translation>展开别名后，此文件过大。</translation>
    </message>
    <message>
      <source>With keys…</source>
      <translation>包含密钥…</translation>
    </message>
    <message>
      <source>Without keys</source>
      <translation>不含密钥</translation>
    </message>
    <message>
      <source>Without keys, the Addi extension can read the file too. With keys, it is encrypted with a password.</source>
      <translation>不含密钥的文件也可由 Addi 扩展读取；包含密钥的文件会用密码加密。</translation>
    </message>
    <message>
      <source>Working folder: no workspace</source>
      <translation>工作目录：没有工作区</translation>
    </message>
    <message>
      <source>Working folder: {path}</source>
      <translation>工作目录：{path}</translation>
    </message>
    <message>
      <source>Working…</source>
      <translation>处理中…</translation>
    </message>
    <message>
      <source>Workspace</source>
      <translation>工作区</translation>
    </message>
    <message>
      <source>Writing is off</source>
      <translation>未允许写入</translation>
    </message>
    <message>
      <source>Writing is off, so nothing was changed. The user can turn on the write switch.</source>
      <translation>写入未开启，因此没有做任何修改。用户可以打开“允许写入”开关。</translation>
    </message>
    <message>
      <source>Writing is on now. Go ahead.</source>
      <translation>已允许写入，请继续。</translation>
    </message>
    <message>
      <source>Wrote {path}. In VS Code, run “Extensions: Install from VSIX”.</source>
      <translation>已写入 {path}。请在 VS Code 中执行“扩展: 从 VSIX 安装”。</translation>
    </message>
    <message>
      <source>YAML takes *{name} for an alias. Put it in quotes.</source>
      <translation>YAML 会把 *{name} 当作别名。请加上引号。</translation>
    </message>
    <message>
      <source>YAML takes {tag} for a tag. Put the value in quotes, or inside ${{{{ }}}}.</source>
      <translation>YAML 会把 {tag} 当作标签。请给值加上引号，或写在 ${{{{ }}}} 内。</translation>
    </message>
    <message>
      <source>Yesterday</source>
      <translation>昨天</translation>
    </message>
    <message>
      <source>You</source>
      <translation>你</translation>
    </message>
    <message>
      <source>Your chats will be listed here.</source>
      <translation>聊天记录会显示在这里。</translation>
    </message>
    <message>
      <source>Your data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Your scripts as tools</source>
      <translation>把你的脚本变成工具</translation>
    </message>
    <message>
      <source>Z.ai (international)</source>
      <translation>Z.ai（国际）</translation>
    </message>
    <message>
      <source>Z.ai Coding Plan (international)</source>
      <translation>Z.ai Coding Plan（国际）</translation>
    </message>
    <message>
      <source>Zhipu</source>
      <translation>智谱</translation>
    </message>
    <message>
      <source>Zhipu (China)</source>
      <translation>智谱（中国）</translation>
    </message>
    <message>
      <source>Zhipu Coding Plan (China)</source>
      <translation>智谱 Coding Plan（中国）</translation>
    </message>
    <message>
      <source>[Addi's output guard stopped this reply.]</source>
      <translation>[Addi 的输出防护已终止此回复。]</translation>
    </message>
    <message>
      <source>[Addi: this reply broke off. {cause}]</source>
      <translation>[Addi：回复中断。{cause}]</translation>
    </message>
    <message>
      <source>a copy of that file, to use instead</source>
      <translation>改用该文件的本地副本</translation>
    </message>
    <message>
      <source>a port is a number up to 65535</source>
      <translation>端口须为不超过 65535 的数字</translation>
    </message>
    <message>
      <source>add Addi to VS Code, or to a terminal agent</source>
      <translation>将 Addi 添加到 VS Code 或终端智能体</translation>
    </message>
    <message>
      <source>an input's value</source>
      <translation>某个输入的值</translation>
    </message>
    <message>
      <source>apiKey does not belong in this file; enter keys in the app or import them</source>
      <translation>此文件中不应有 apiKey；请在应用中输入密钥或导入密钥</translation>
    </message>
    <message>
      <source>assumed</source>
      <translation>默认值</translation>
    </message>
    <message>
      <source>blank</source>
      <translation>留空</translation>
    </message>
    <message>
      <source>catalogue</source>
      <translation>模型目录</translation>
    </message>
    <message>
      <source>client refused</source>
      <translation>客户端被拒</translation>
    </message>
    <message>
      <source>commands</source>
      <translation>命令</translation>
    </message>
    <message>
      <source>confirm that a read-only tool may run without asking</source>
      <translation>确认只读工具可以不经询问就运行</translation>
    </message>
    <message>
      <source>content refused</source>
      <translation>内容被拒</translation>
    </message>
    <message>
      <source>default: the current folder</source>
      <translation>默认为当前文件夹</translation>
    </message>
    <message>
      <source>empty reply</source>
      <translation>回复为空</translation>
    </message>
    <message>
      <source>export the providers to a file</source>
      <translation>将提供商导出到文件</translation>
    </message>
    <message>
      <source>fixed temperature</source>
      <translation>温度固定</translation>
    </message>
    <message>
      <source>format() has a stray brace or too few arguments: {text}</source>
      <translation>format() 中有多余的花括号，或参数不足：{text}</translation>
    </message>
    <message>
      <source>fromJSON() got invalid JSON: {cause}</source>
      <translation>fromJSON() 收到了无效的 JSON：{cause}</translation>
    </message>
    <message>
      <source>git failed: {cause}</source>
      <translation>git 执行失败：{cause}</translation>
    </message>
    <message>
      <source>host not found</source>
      <translation>找不到主机</translation>
    </message>
    <message>
      <source>i: ignore case · m: ^ and $ by line · s: . takes line ends</source>
      <translation>i：忽略大小写 · m：^ 和 $ 按行匹配 · s：. 可匹配换行</translation>
    </message>
    <message>
      <source>import providers from a file</source>
      <translation>从文件导入提供商</translation>
    </message>
    <message>
      <source>include the keys, encrypted with a password read from standard input</source>
      <translation>包含密钥，并用从标准输入读取的密码加密</translation>
    </message>
    <message>
      <source>internal error</source>
      <translation>内部错误</translation>
    </message>
    <message>
      <source>invalid JSON at line {line}, column {column}</source>
      <translation>第 {line} 行第 {column} 列的 JSON 有误</translation>
    </message>
    <message>
      <source>invalid TOML: {cause}</source>
      <translation>TOML 无效：{cause}</translation>
    </message>
    <message>
      <source>invalid request</source>
      <translation>请求无效</translation>
    </message>
    <message>
      <source>it did not finish within {seconds} seconds</source>
      <translation>{seconds} 秒内未完成</translation>
    </message>
    <message>
      <source>it holds a number or character that JSON does not allow</source>
      <translation>含有 JSON 不允许的数字或字符</translation>
    </message>
    <message>
      <source>it holds no list of providers</source>
      <translation>其中没有提供商列表</translation>
    </message>
    <message>
      <source>it is empty</source>
      <translation>内容为空</translation>
    </message>
    <message>
      <source>it is from a newer Addi</source>
      <translation>来自更新版本的 Addi</translation>
    </message>
    <message>
      <source>it is longer than {count} characters</source>
      <translation>长度超过 {count} 个字符</translation>
    </message>
    <message>
      <source>it is nested too deeply</source>
      <translation>嵌套层级过深</translation>
    </message>
    <message>
      <source>it is not UTF-8 text</source>
      <translation>不是 UTF-8 文本</translation>
    </message>
    <message>
      <source>it is not a JSON object</source>
      <translation>不是 JSON 对象</translation>
    </message>
    <message>
      <source>it repeats too many times</source>
      <translation>重复次数过多</translation>
    </message>
    <message>
      <source>it took too long</source>
      <translation>耗时过长</translation>
    </message>
    <message>
      <source>its top level is of the wrong type</source>
      <translation>顶层结构的类型不对</translation>
    </message>
    <message>
      <source>just now</source>
      <translation>刚刚</translation>
    </message>
    <message>
      <source>keep everything in this folder, as ADDI_HOME does</source>
      <translation>将所有数据保存在此文件夹中，作用同 ADDI_HOME</translation>
    </message>
    <message>
      <source>key refused</source>
      <translation>密钥被拒</translation>
    </message>
    <message>
      <source>key {name}</source>
      <translation>密钥 {name}</translation>
    </message>
    <message>
      <source>keys locked</source>
      <translation>密钥未解锁</translation>
    </message>
    <message>
      <source>learned</source>
      <translation>来自报错</translation>
    </message>
    <message>
      <source>left of this key's limit</source>
      <translation>此密钥的剩余额度</translation>
    </message>
    <message>
      <source>let a workspace's tools be served</source>
      <translation>信任工作区并加载其中的工具</translation>
    </message>
    <message>
      <source>let the model change files in the workspace</source>
      <translation>允许模型修改工作区中的文件</translation>
    </message>
    <message>
      <source>line must be from 1 to {most}.</source>
      <translation>line 须在 1 到 {most} 之间。</translation>
    </message>
    <message>
      <source>line {line}: error: {cause}</source>
      <translation>第 {line} 行：错误：{cause}</translation>
    </message>
    <message>
      <source>line {line}: warning: {cause}</source>
      <translation>第 {line} 行：警告：{cause}</translation>
    </message>
    <message>
      <source>list the models</source>
      <translation>列出模型</translation>
    </message>
    <message>
      <source>list the tools, and why any is not served</source>
      <translation>列出工具，并说明未加载的原因</translation>
    </message>
    <message>
      <source>list, check and run YAML tools, with the current folder as workspace</source>
      <translation>以当前文件夹为工作区，列出、检查和运行 YAML 工具</translation>
    </message>
    <message>
      <source>listed</source>
      <translation>来自列表</translation>
    </message>
    <message>
      <source>manage the catalogue of public providers and models</source>
      <translation>管理公开提供商与模型的目录</translation>
    </message>
    <message>
      <source>measured</source>
      <translation>实测</translation>
    </message>
    <message>
      <source>model {number}: {cause}</source>
      <translation>第 {number} 个模型：{cause}</translation>
    </message>
    <message>
      <source>needs address</source>
      <translation>缺少地址</translation>
    </message>
    <message>
      <source>needs its reasoning sent back</source>
      <translation>需要回传思考内容</translation>
    </message>
    <message>
      <source>needs key</source>
      <translation>缺少密钥</translation>
    </message>
    <message>
      <source>no balance</source>
      <translation>余额不足</translation>
    </message>
    <message>
      <source>no connection</source>
      <translation>连接失败</translation>
    </message>
    <message>
      <source>no group has this name</source>
      <translation>没有叫这个名字的分组</translation>
    </message>
    <message>
      <source>no key</source>
      <translation>缺少密钥</translation>
    </message>
    <message>
      <source>no response</source>
      <translation>无响应</translation>
    </message>
    <message>
      <source>not available: {cause}</source>
      <translation>无法获取：{cause}</translation>
    </message>
    <message>
      <source>not running</source>
      <translation>未运行</translation>
    </message>
    <message>
      <source>not streamed</source>
      <translation>非流式请求</translation>
    </message>
    <message>
      <source>nothing follows this backslash</source>
      <translation>这个反斜杠后面没有内容</translation>
    </message>
    <message>
      <source>off</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>old_text is not in the file. Read the file and copy the text exactly, without line numbers.</source>
      <translation>文件中没有 old_text。请先读取文件，再原样复制文本，不要带行号。</translation>
    </message>
    <message>
      <source>old_text occurs more than once (lines {first} and {second}). Include more of the text around it.</source>
      <translation>old_text 出现了不止一次（第 {first} 行和第 {second} 行）。请多带一些上下文。</translation>
    </message>
    <message>
      <source>on</source>
      <translation>开启</translation>
    </message>
    <message>
      <source>one key fails</source>
      <translation>一个密钥异常</translation>
    </message>
    <message>
      <source>one model fails</source>
      <translation>一个模型异常</translation>
    </message>
    <message>
      <source>only the last N days; 1 is today</source>
      <translation>只统计最近 N 天；1 表示今天</translation>
    </message>
    <message>
      <source>over the rate limit</source>
      <translation>超出速率上限</translation>
    </message>
    <message>
      <source>overloaded</source>
      <translation>服务过载</translation>
    </message>
    <message>
      <source>partly failing</source>
      <translation>部分异常</translation>
    </message>
    <message>
      <source>print JSON</source>
      <translation>以 JSON 格式输出</translation>
    </message>
    <message>
      <source>print it as HTTP headers, in JSON</source>
      <translation>以 JSON 格式的 HTTP 请求头输出</translation>
    </message>
    <message>
      <source>print requests, tokens and costs by model</source>
      <translation>按模型输出请求数、token 数和费用</translation>
    </message>
    <message>
      <source>print the local token</source>
      <translation>输出本地令牌</translation>
    </message>
    <message>
      <source>print the token that this state folder has</source>
      <translation>输出此状态文件夹中的令牌</translation>
    </message>
    <message>
      <source>print the version</source>
      <translation>输出版本号</translation>
    </message>
    <message>
      <source>prompt too long</source>
      <translation>提示词过长</translation>
    </message>
    <message>
      <source>provider turned off</source>
      <translation>提供商已停用</translation>
    </message>
    <message>
      <source>proxy failed</source>
      <translation>代理故障</translation>
    </message>
    <message>
      <source>proxy password</source>
      <translation>代理密码</translation>
    </message>
    <message>
      <source>rate limited</source>
      <translation>已被限流</translation>
    </message>
    <message>
      <source>read the file's password from standard input</source>
      <translation>从标准输入读取文件的密码</translation>
    </message>
    <message>
      <source>read-only has no effect on a tool with uses, since the other file could change unseen.</source>
      <translation>read-only 对含有 uses 的工具无效，因为被引用的文件可能在你不知情时改变。</translation>
    </message>
    <message>
      <source>read-only has no effect, since {name} is marked as code.</source>
      <translation>read-only 无效，因为 {name} 被标记为代码。</translation>
    </message>
    <message>
      <source>read-only has no effect, since {place} evaluates text and {name} takes free text. Move that command into a script file, or give the input the type choice, number or boolean.</source>
      <translation>read-only 无效，因为{place} 会把文本当作代码执行，而 {name} 可以是任意文本。请把这条命令移到脚本文件中，或把该输入的类型改为 choice、number 或 boolean。</translation>
    </message>
    <message>
      <source>redirected</source>
      <translation>被重定向</translation>
    </message>
    <message>
      <source>region not served</source>
      <translation>不支持此地区</translation>
    </message>
    <message>
      <source>remove Addi from VS Code, or from a terminal agent</source>
      <translation>从 VS Code 或终端智能体中移除 Addi</translation>
    </message>
    <message>
      <source>remove the providers that are not in the file</source>
      <translation>移除文件中没有的提供商</translation>
    </message>
    <message>
      <source>repaired</source>
      <translation>已自动调整</translation>
    </message>
    <message>
      <source>replace another installation's Addi entry</source>
      <translation>替换另一份 Addi 写入的条目</translation>
    </message>
    <message>
      <source>replace the catalogue with the one at {url}</source>
      <translation>用 {url} 的最新内容替换模型目录</translation>
    </message>
    <message>
      <source>reply broke off</source>
      <translation>回复中断</translation>
    </message>
    <message>
      <source>request refused</source>
      <translation>请求被拒</translation>
    </message>
    <message>
      <source>request too large</source>
      <translation>请求过大</translation>
    </message>
    <message>
      <source>rescued</source>
      <translation>已转为调用</translation>
    </message>
    <message>
      <source>retired</source>
      <translation>已弃用</translation>
    </message>
    <message>
      <source>retried</source>
      <translation>已重试</translation>
    </message>
    <message>
      <source>run a tool file and print its output</source>
      <translation>运行工具文件并打印其输出</translation>
    </message>
    <message>
      <source>run one agent turn; what needs an approval is declined</source>
      <translation>运行一轮智能体任务；需要批准的操作一律拒绝</translation>
    </message>
    <message>
      <source>runner.{field} is never {old}. As on GitHub, it is {new}.</source>
      <translation>runner.{field} 不会是 {old}。与 GitHub 一致，它的值是 {new}。</translation>
    </message>
    <message>
      <source>save what is found, also in place of typed limits</source>
      <translation>保存检测结果，手动填写的上限也会被替换</translation>
    </message>
    <message>
      <source>serve MCP on standard input and output</source>
      <translation>通过标准输入输出提供 MCP 服务</translation>
    </message>
    <message>
      <source>serve without a window</source>
      <translation>在后台运行，不显示窗口</translation>
    </message>
    <message>
      <source>server error</source>
      <translation>服务器错误</translation>
    </message>
    <message>
      <source>show a tool file's errors and warnings</source>
      <translation>显示工具文件的错误和警告</translation>
    </message>
    <message>
      <source>show whether Addi runs, and where</source>
      <translation>显示 Addi 是否在运行及其地址</translation>
    </message>
    <message>
      <source>spoken to over {protocol}</source>
      <translation>使用 {protocol} 协议</translation>
    </message>
    <message>
      <source>steps must be a list of one step or more.</source>
      <translation>steps 必须是至少含一个步骤的列表。</translation>
    </message>
    <message>
      <source>stopped</source>
      <translation>已停止</translation>
    </message>
    <message>
      <source>stopped by the output guard</source>
      <translation>被输出防护拦截</translation>
    </message>
    <message>
      <source>streamed</source>
      <translation>流式请求</translation>
    </message>
    <message>
      <source>switched</source>
      <translation>已切换</translation>
    </message>
    <message>
      <source>switched off</source>
      <translation>已停用</translation>
    </message>
    <message>
      <source>take back the last import</source>
      <translation>撤销上一次导入</translation>
    </message>
    <message>
      <source>take it back</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>takes no images</source>
      <translation>不支持图片</translation>
    </message>
    <message>
      <source>takes no tools</source>
      <translation>不支持工具</translation>
    </message>
    <message>
      <source>test a model, and measure its limits and capabilities</source>
      <translation>测试模型，并测量其上限和能力</translation>
    </message>
    <message>
      <source>the agent's model (default: its present one, or the first)</source>
      <translation>智能体使用的模型（默认：当前模型，没有则用第一个）</translation>
    </message>
    <message>
      <source>the folder that holds settings.json (default: every installation found)</source>
      <translation>settings.json 所在的文件夹（默认：找到的所有安装）</translation>
    </message>
    <message>
      <source>the folder to work in (default: the current one)</source>
      <translation>工作文件夹（默认为当前文件夹）</translation>
    </message>
    <message>
      <source>the port to use from now on</source>
      <translation>今后使用的端口</translation>
    </message>
    <message>
      <source>the reply holds no amount in a known currency</source>
      <translation>回复中没有已知币种的金额</translation>
    </message>
    <message>
      <source>the task, or - to read it from standard input</source>
      <translation>任务内容；填 - 则从标准输入读取</translation>
    </message>
    <message>
      <source>the tool's YAML file</source>
      <translation>工具的 YAML 文件</translation>
    </message>
    <message>
      <source>there is nothing to repeat</source>
      <translation>没有可重复的内容</translation>
    </message>
    <message>
      <source>this agent, and not VS Code</source>
      <translation>针对此智能体，而非 VS Code</translation>
    </message>
    <message>
      <source>this bracket closes nothing</source>
      <translation>这个右括号没有对应的左括号</translation>
    </message>
    <message>
      <source>this bracket is never closed</source>
      <translation>这个括号没有闭合</translation>
    </message>
    <message>
      <source>this key has no limit of its own</source>
      <translation>此密钥未单独设置额度上限</translation>
    </message>
    <message>
      <source>this range is out of order</source>
      <translation>这个范围的顺序颠倒了</translation>
    </message>
    <message>
      <source>tick nothing that the catalogue offers</source>
      <translation>不接受模型目录建议勾选的任何能力</translation>
    </message>
    <message>
      <source>tick what the catalogue offers, for all models or only these</source>
      <translation>为全部或指定的模型勾选模型目录建议的能力</translation>
    </message>
    <message>
      <source>timeout-minutes must be a number above 0, up to {limit}.</source>
      <translation>timeout-minutes 必须是大于 0 且不超过 {limit} 的数字。</translation>
    </message>
    <message>
      <source>trust and serve this folder for this run</source>
      <translation>仅在本次运行中信任此文件夹并加载其中的工具</translation>
    </message>
    <message>
      <source>two providers have the same id</source>
      <translation>有两个提供商的 ID 相同</translation>
    </message>
    <message>
      <source>typed</source>
      <translation>手动填写</translation>
    </message>
    <message>
      <source>unknown model</source>
      <translation>未知模型</translation>
    </message>
    <message>
      <source>unreadable reply</source>
      <translation>回复无法解析</translation>
    </message>
    <message>
      <source>unusable tool call</source>
      <translation>工具调用无效</translation>
    </message>
    <message>
      <source>variable</source>
      <translation>环境变量</translation>
    </message>
    <message>
      <source>vouchers not included</source>
      <translation>不含代金券</translation>
    </message>
    <message>
      <source>what a line is of</source>
      <translation>按模型、提供商或客户端汇总</translation>
    </message>
    <message>
      <source>with --save, leave typed limits as they are</source>
      <translation>与 --save 同用时，保留手动填写的上限</translation>
    </message>
    <message>
      <source>with a thinking effort</source>
      <translation>指定了思考强度</translation>
    </message>
    <message>
      <source>with thinking off</source>
      <translation>关闭思考时</translation>
    </message>
    <message>
      <source>with tools</source>
      <translation>带工具</translation>
    </message>
    <message>
      <source>without a thinking effort</source>
      <translation>未指定思考强度</translation>
    </message>
    <message>
      <source>without tools</source>
      <translation>不带工具</translation>
    </message>
    <message>
      <source>working, or not yet used</source>
      <translation>正常或尚未使用</translation>
    </message>
    <message>
      <source>write it as NAME=VALUE</source>
      <translation>请写成 NAME=VALUE</translation>
    </message>
    <message>
      <source>write the companion extension for VS Code</source>
      <translation>生成 VS Code 的配套扩展</translation>
    </message>
    <message>
      <source>wrong address</source>
      <translation>地址有误</translation>
    </message>
    <message>
      <source>{cause}
If this provider has no model list, add models by hand.</source>
      <translation>{cause}
如果此提供商没有模型列表，请手动添加模型。</translation>
    </message>
    <message>
      <source>{cause}, resting until {time}</source>
      <translation>{cause}，冷却至 {time}</translation>
    </message>
    <message>
      <source>{cause}, the next request tries again</source>
      <translation>{cause}，下一个请求会重试</translation>
    </message>
    <message>
      <source>{command} failed: {cause}</source>
      <translation>{command} 执行失败：{cause}</translation>
    </message>
    <message>
      <source>{count:,} failed</source>
      <translation>{count:,} 个失败</translation>
    </message>
    <message>
      <source>{count:,} items</source>
      <translation>{count:,} 项</translation>
    </message>
    <message>
      <source>{count:,} models</source>
      <translation>{count:,} 个模型</translation>
    </message>
    <message>
      <source>{count:,} models selected</source>
      <translation>已选择 {count:,} 个模型</translation>
    </message>
    <message>
      <source>{count:,} passed</source>
      <translation>{count:,} 个通过</translation>
    </message>
    <message>
      <source>{count:,} tokens used</source>
      <translation>已用 {count:,} token</translation>
    </message>
    <message>
      <source>{count} cached</source>
      <translation>缓存命中 {count}</translation>
    </message>
    <message>
      <source>{count} days ago</source>
      <translation>{count} 天前</translation>
    </message>
    <message>
      <source>{count} failed</source>
      <translation>{count} 次失败</translation>
    </message>
    <message>
      <source>{count} h ago</source>
      <translation>{count} 小时前</translation>
    </message>
    <message>
      <source>{count} min ago</source>
      <translation>{count} 分钟前</translation>
    </message>
    <message>
      <source>{count} models</source>
      <translation>{count} 个模型</translation>
    </message>
    <message>
      <source>{count} more. Keep typing to narrow them down.</source>
      <translation>还有 {count} 项，继续输入可缩小范围。</translation>
    </message>
    <message>
      <source>{count} of {total} ticked</source>
      <translation>已选 {count} 个，共 {total} 个</translation>
    </message>
    <message>
      <source>{count} requests</source>
      <translation>{count} 次请求</translation>
    </message>
    <message>
      <source>{count} times</source>
      <translation>{count} 次</translation>
    </message>
    <message>
      <source>{count} tools</source>
      <translation>{count} 个工具</translation>
    </message>
    <message>
      <source>{earlier}
{later}</source>
      <translation>{earlier}
{later}</translation>
    </message>
    <message>
      <source>{earlier} {later}</source>
      <translation>{earlier}{later}</translation>
    </message>
    <message>
      <source>{evidence} A quarter of the window is used, to leave room for the prompt.</source>
      <translation>{evidence}这里只取窗口的四分之一，以便给提示词留出空间。</translation>
    </message>
    <message>
      <source>{evidence} The catalogue says that it can.</source>
      <translation>{evidence}但模型目录显示它支持思考。</translation>
    </message>
    <message>
      <source>{expression} stands outside a literal or as the command, so it may only be a number, true or false. For other text, make it a quoted argument or read the input's INPUT_ variable. If it is meant to be run, mark the input with code: true.</source>
      <translation>{expression} 位于字符串之外，或被用作命令，因此只能是数字、true 或 false。要传入其他文本，请把它写成带引号的参数，或读取该输入的 INPUT_ 变量。如果本来就要执行它，请给该输入加上 code: true。</translation>
    </message>
    <message>
      <source>{field} has a wrong type or value</source>
      <translation>{field} 的类型或取值不对</translation>
    </message>
    <message>
      <source>{field} in {path} has been changed since Connect. Connect again to use Addi, or disconnect.</source>
      <translation>{path} 中的 {field} 在连接后被改动过。要继续使用 Addi 请重新连接，否则请断开连接。</translation>
    </message>
    <message>
      <source>{field} is missing</source>
      <translation>缺少 {field}</translation>
    </message>
    <message>
      <source>{field} looks like a secret, and the body is saved in clear. Use a header.</source>
      <translation>{field} 看起来是敏感信息，而请求体会以明文保存。请改用请求头。</translation>
    </message>
    <message>
      <source>{field} was changed on two computers at once. Choose a value in Addi's window, or set a new one.</source>
      <translation>两台电脑同时修改了 {field}。请在 Addi 窗口中选择一个值，或重新设置。</translation>
    </message>
    <message>
      <source>{field}: clear for all of them</source>
      <translation>清除所选模型的“{field}”</translation>
    </message>
    <message>
      <source>{field}: go back to {value} ({source})</source>
      <translation>{field}：恢复为{value}（{source}）</translation>
    </message>
    <message>
      <source>{field}: {name} was left out, since it could mean several models.</source>
      <translation>{field}：{name} 可能指多个模型，已略去。</translation>
    </message>
    <message>
      <source>{field}: {name} was left out, since it names no other model.</source>
      <translation>{field}：没有其他模型名为 {name}，已略去。</translation>
    </message>
    <message>
      <source>{file} may hold up to 1 MB.</source>
      <translation>{file} 不能超过 1 MB。</translation>
    </message>
    <message>
      <source>{host} is a local or private address, which this tool never fetches.</source>
      <translation>{host} 是本机或内网地址，此工具不会访问。</translation>
    </message>
    <message>
      <source>{input} tokens in, {output} out</source>
      <translation>输入 {input} token，输出 {output}</translation>
    </message>
    <message>
      <source>{key} (saved; type to replace)</source>
      <translation>{key}（已保存，输入即可替换）</translation>
    </message>
    <message>
      <source>{limit}: kept the typed {typed:,}, though {found:,} was found.</source>
      <translation>{limit}：检测到 {found:,}，但保留了手动填写的 {typed:,}。</translation>
    </message>
    <message>
      <source>{limit}: replaced the typed {typed:,} with {found:,}.</source>
      <translation>{limit}：已将手动填写的 {typed:,} 替换为 {found:,}。</translation>
    </message>
    <message>
      <source>{limit}: you typed {typed:,}, and {found:,} was found.</source>
      <translation>{limit}：你填写的是 {typed:,}，检测到的是 {found:,}。</translation>
    </message>
    <message>
      <source>{model} answered through Addi in {seconds:.1f} s. Models listed: {count}.</source>
      <translation>{model} 已通过 Addi 回复，用时 {seconds:.1f} 秒。共列出 {count} 个模型。</translation>
    </message>
    <message>
      <source>{model} at {provider}</source>
      <translation>{provider} 提供的 {model}</translation>
    </message>
    <message>
      <source>{model} is failing, so {fallback} answers in its place.</source>
      <translation>{model} 出现异常，已改由 {fallback} 回复。</translation>
    </message>
    <message>
      <source>{model} is not marked as taking images.</source>
      <translation>{model} 未标记为支持图片输入。</translation>
    </message>
    <message>
      <source>{model}, as its maker {provider} serves it</source>
      <translation>参照原厂 {provider} 的 {model}</translation>
    </message>
    <message>
      <source>{name} (no such model)</source>
      <translation>{name}（没有此模型）</translation>
    </message>
    <message>
      <source>{name} asks before it runs.</source>
      <translation>{name} 运行前会先询问。</translation>
    </message>
    <message>
      <source>{name} before import</source>
      <translation>{name} 导入前</translation>
    </message>
    <message>
      <source>{name} belongs to {path}, which is not trusted.</source>
      <translation>{name} 属于未受信任的 {path}。</translation>
    </message>
    <message>
      <source>{name} cannot be used as a header name.</source>
      <translation>{name} 不能用作请求头名称。</translation>
    </message>
    <message>
      <source>{name} cannot be used as a name.</source>
      <translation>{name} 不能用作名称。</translation>
    </message>
    <message>
      <source>{name} copy</source>
      <translation>{name} 副本</translation>
    </message>
    <message>
      <source>{name} has a null character or half of a surrogate pair.</source>
      <translation>{name} 含有空字符或不完整的代理对。</translation>
    </message>
    <message>
      <source>{name} has been changed since the import, so it stays.</source>
      <translation>{name} 在导入后有过修改，因此予以保留。</translation>
    </message>
    <message>
      <source>{name} has been changed since the import, so it stays. Its earlier version is back as {copy}.</source>
      <translation>{name} 在导入后有过修改，因此予以保留。它原先的版本已恢复为 {copy}。</translation>
    </message>
    <message>
      <source>{name} holds something like a[$(command)], which bash could run at {place}.</source>
      <translation>{name} 含有形如 a[$(命令)] 的内容，bash 可能在{place} 处执行它。</translation>
    </message>
    <message>
      <source>{name} is given twice.</source>
      <translation>{name} 重复出现。</translation>
    </message>
    <message>
      <source>{name} is not a key here. Did you mean: {known}</source>
      <translation>此处不能使用键 {name}。你是否想写：{known}</translation>
    </message>
    <message>
      <source>{name} is still running.</source>
      <translation>{name} 仍在运行。</translation>
    </message>
    <message>
      <source>{name} is unknown here. Put text in single quotes, or use: {known}</source>
      <translation>此处无法识别 {name}。文本请用单引号括起来，或使用：{known}</translation>
    </message>
    <message>
      <source>{name} may run without asking, until its file changes.</source>
      <translation>只要文件不变，{name} 运行前就不再询问。</translation>
    </message>
    <message>
      <source>{name} must be a number.</source>
      <translation>{name} 必须是数字。</translation>
    </message>
    <message>
      <source>{name} must be one of: {options}</source>
      <translation>{name} 必须是以下之一：{options}</translation>
    </message>
    <message>
      <source>{name} must be true or false.</source>
      <translation>{name} 必须是 true 或 false。</translation>
    </message>
    <message>
      <source>{name} needs its key entered on this computer ({fields}).</source>
      <translation>{name} 需要在本机输入密钥（{fields}）。</translation>
    </message>
    <message>
      <source>{name} on line {line}</source>
      <translation>第 {line} 行的 {name}</translation>
    </message>
    <message>
      <source>{name} on line {line} of {path}</source>
      <translation>{path} 第 {line} 行的 {name}</translation>
    </message>
    <message>
      <source>{name} starts like an option, which could make {place} run or write something. In the tool, put -- before it, or join it to its option with =.</source>
      <translation>{name} 的开头像命令行选项，可能让{place} 执行程序或写入文件。请在工具中给它前面加上 --，或用 = 把它和所属的选项连在一起。</translation>
    </message>
    <message>
      <source>{name} would set the variable {variable}. If it is meant to, mark the input with code: true.</source>
      <translation>{name} 会设置变量 {variable}。如果本来就要这样，请给该输入加上 code: true。</translation>
    </message>
    <message>
      <source>{name} · problems: {count}</source>
      <translation>{name} · {count} 个问题</translation>
    </message>
    <message>
      <source>{name} → {cause}</source>
      <translation>{name} → {cause}</translation>
    </message>
    <message>
      <source>{name}() can be used only in if.</source>
      <translation>{name}() 只能用在 if 中。</translation>
    </message>
    <message>
      <source>{name}() does not take {count} arguments.</source>
      <translation>{name}() 不接受 {count} 个参数。</translation>
    </message>
    <message>
      <source>{name}: Addi has no saved key, so the file has none.</source>
      <translation>{name}：Addi 没有保存它的密钥，因此文件中不含该密钥。</translation>
    </message>
    <message>
      <source>{name}: its address is now {url}, and was {old}.</source>
      <translation>{name}：地址已从 {old} 改为 {url}。</translation>
    </message>
    <message>
      <source>{name}: its network proxy belongs to this computer, and is left out.</source>
      <translation>{name}：网络代理只属于本机，未导出。</translation>
    </message>
    <message>
      <source>{name}: not carried over: {fields}.</source>
      <translation>{name}：以下内容未导入：{fields}。</translation>
    </message>
    <message>
      <source>{name}: secret headers are left out: {fields}.</source>
      <translation>{name}：以下敏感请求头未导出：{fields}。</translation>
    </message>
    <message>
      <source>{name}: the file gives no address. Enter its endpoint in Addi.</source>
      <translation>{name}：文件中没有地址，请在 Addi 中填写接口地址。</translation>
    </message>
    <message>
      <source>{name}: the file's key replaced the saved one ({fields}).</source>
      <translation>{name}：已保存的密钥被文件中的密钥替换（{fields}）。</translation>
    </message>
    <message>
      <source>{name}: the key only refers to one kept elsewhere, and is not followed.</source>
      <translation>{name}：密钥只是对别处的引用，Addi 不会读取它。</translation>
    </message>
    <message>
      <source>{name}: the limits {input} and {output} were the extension's guess, so they were left out.</source>
      <translation>{name}：上限 {input} 和 {output} 只是扩展的猜测，因此未导入。</translation>
    </message>
    <message>
      <source>{name}: the unknown type {type} is treated as OpenAI-compatible.</source>
      <translation>{name}：未知类型 {type} 已按“OpenAI 兼容”处理。</translation>
    </message>
    <message>
      <source>{name}: this group has no address to import.</source>
      <translation>{name}：此分组没有可导入的地址。</translation>
    </message>
    <message>
      <source>{name}: {field} was left out. {cause}</source>
      <translation>{name}：已略去 {field}。{cause}</translation>
    </message>
    <message>
      <source>{name}: {state}</source>
      <translation>{name}：{state}</translation>
    </message>
    <message>
      <source>{old} serves no API, but {new} does. Add also changes the endpoint to that.</source>
      <translation>{old} 不是 API 地址，{new} 才是。点击“添加”会同时把接口地址改为后者。</translation>
    </message>
    <message>
      <source>{old} serves no API, but {new} does. Change the provider's endpoint to that.</source>
      <translation>{old} 不是 API 地址，{new} 才是。请把提供商的接口地址改为后者。</translation>
    </message>
    <message>
      <source>{path} already exists, and is left alone.</source>
      <translation>{path} 已存在，未作改动。</translation>
    </message>
    <message>
      <source>{path} can be run, with these warnings.</source>
      <translation>{path} 可以运行，但请留意以上警告。</translation>
    </message>
    <message>
      <source>{path} cannot be moved to the trash, and is left as it is.</source>
      <translation>无法把 {path} 移到回收站，文件保持不变。</translation>
    </message>
    <message>
      <source>{path} cannot be opened: this chat has no workspace.</source>
      <translation>此聊天没有工作区，无法打开 {path}。</translation>
    </message>
    <message>
      <source>{path} cannot be read ({cause}) and is left as it is. Correct it, then try again.</source>
      <translation>无法读取 {path}（{cause}），文件未作改动。请修正后重试。</translation>
    </message>
    <message>
      <source>{path} does not say read-only: true.</source>
      <translation>{path} 没有声明 read-only: true。</translation>
    </message>
    <message>
      <source>{path} ends in a slash. Add the file's own name.</source>
      <translation>{path} 以斜杠结尾，请加上文件名。</translation>
    </message>
    <message>
      <source>{path} exists already.</source>
      <translation>{path} 已存在。</translation>
    </message>
    <message>
      <source>{path} has an Addi entry from another installation; Settings Sync can bring one. It is left as it is unless you replace it (on the Clients page, or with addi connect --replace).</source>
      <translation>{path} 中有另一份 Addi 写入的条目，可能来自“设置同步”。除非你选择替换（在“客户端”页中，或用 addi connect --replace），否则不会改动它。</translation>
    </message>
    <message>
      <source>{path} has no token. Start Addi, and press Connect.</source>
      <translation>{path} 中没有令牌。请启动 Addi 并点击“连接”。</translation>
    </message>
    <message>
      <source>{path} has tools of its own. They are served once you trust it.</source>
      <translation>{path} 中带有工具，信任该文件夹后才会加载。</translation>
    </message>
    <message>
      <source>{path} holds keys that this export lacks, or is an encrypted backup that it cannot open to check. It was left as it is: choose another file.</source>
      <translation>{path} 含有本次导出没有的密钥，或是无法打开核对的加密备份。该文件保持原样，请另选一个文件。</translation>
    </message>
    <message>
      <source>{path} is damaged ({cause}) and is left as it is. Correct it, or replace it with {spare}.</source>
      <translation>{path} 已损坏（{cause}），未作改动。请修正该文件，或用 {spare} 替换它。</translation>
    </message>
    <message>
      <source>{path} is missing, so Addi uses its last good copy. Wait for the sync, or stop syncing in Settings.</source>
      <translation>找不到 {path}，Addi 正在使用最近一次完好的副本。请等待同步完成，或在“设置”中停止同步。</translation>
    </message>
    <message>
      <source>{path} is no longer trusted.</source>
      <translation>已不再信任 {path}。</translation>
    </message>
    <message>
      <source>{path} is not UTF-8 text, so it is left alone.</source>
      <translation>{path} 不是 UTF-8 文本，未作改动。</translation>
    </message>
    <message>
      <source>{path} is not a YAML file in the workspace or in ~/.addi.</source>
      <translation>{path} 不是工作区或 ~/.addi 中的 YAML 文件。</translation>
    </message>
    <message>
      <source>{path} is not a file.</source>
      <translation>{path} 不是文件。</translation>
    </message>
    <message>
      <source>{path} is not a folder.</source>
      <translation>{path} 不是文件夹。</translation>
    </message>
    <message>
      <source>{path} is not a folder. Name the one that holds settings.json.</source>
      <translation>{path} 不是文件夹。请指定 settings.json 所在的文件夹。</translation>
    </message>
    <message>
      <source>{path} is not a trusted workspace, so its tools are not served. Trust it on Addi's Tools page, or with addi tools trust.</source>
      <translation>工作区 {path} 未受信任，其中的工具不会加载。请在 Addi 的“工具”页信任它，或运行 addi tools trust。</translation>
    </message>
    <message>
      <source>{path} is not a valid path.</source>
      <translation>{path} 不是有效的路径。</translation>
    </message>
    <message>
      <source>{path} is not in the workspace, so it is not opened.</source>
      <translation>{path} 不在工作区内，不会打开。</translation>
    </message>
    <message>
      <source>{path} is not the absolute path of a trusted workspace, so nothing was run. The user can trust a folder on Addi's Tools page, or with addi tools trust.</source>
      <translation>{path} 不是受信任工作区的绝对路径，因此没有运行。用户可以在 Addi 的“工具”页信任文件夹，或运行 addi tools trust。</translation>
    </message>
    <message>
      <source>{path} is one of Addi's own files. Export to another place.</source>
      <translation>{path} 是 Addi 自己的文件，请导出到其他位置。</translation>
    </message>
    <message>
      <source>{path} is over the limit of {size} MB for a file.</source>
      <translation>{path} 超过了单个文件 {size} MB 的上限。</translation>
    </message>
    <message>
      <source>{path} is read-only and is left as it is.</source>
      <translation>{path} 是只读文件，未作改动。</translation>
    </message>
    <message>
      <source>{path} is read-only, so it is left alone.</source>
      <translation>{path} 是只读文件，未作改动。</translation>
    </message>
    <message>
      <source>{path} is trusted.</source>
      <translation>已信任 {path}。</translation>
    </message>
    <message>
      <source>{path} is valid.</source>
      <translation>{path} 有效。</translation>
    </message>
    <message>
      <source>{path} leads outside the workspace. Give a path inside it, relative to it.</source>
      <translation>{path} 指向工作区之外。请提供工作区内的相对路径。</translation>
    </message>
    <message>
      <source>{path} links to a file that is missing.</source>
      <translation>{path} 链接到的文件不存在。</translation>
    </message>
    <message>
      <source>{path} was changed or removed outside Addi.</source>
      <translation>{path} 已在 Addi 之外被修改或删除。</translation>
    </message>
    <message>
      <source>{path} was not connected.</source>
      <translation>{path} 原本就未连接。</translation>
    </message>
    <message>
      <source>{path} was not inserted: {cause}</source>
      <translation>未插入 {path}：{cause}</translation>
    </message>
    <message>
      <source>{path} was written by a newer Addi and is left as it is. Update Addi.</source>
      <translation>{path} 由更新版本的 Addi 写入，未作改动。请升级 Addi。</translation>
    </message>
    <message>
      <source>{place} evaluates text, so {name} may only be one plain word: letters, digits and ._-/:@+, with no - first. For any text, move that command into a script file which the tool names only once, and pass the text as an argument. If an input is meant to be run, mark it with code: true.</source>
      <translation>{place} 会把文本当作代码执行，因此 {name} 只能是一个简单的词：由文字、数字和 ._-/:@+, 组成，且不以 - 开头。要传入任意文本，请把这条命令移到脚本文件中（文件名在工具里只出现一次），再把文本作为参数传给它。如果某个输入本来就要执行，请给它加上 code: true。</translation>
    </message>
    <message>
      <source>{program} did not finish within {seconds} seconds.</source>
      <translation>{program} 未在 {seconds} 秒内完成。</translation>
    </message>
    <message>
      <source>{program} was not found. Install it, or add its folder to PATH.</source>
      <translation>未找到 {program}。请安装它，或将其所在文件夹加入 PATH。</translation>
    </message>
    <message>
      <source>{provider} has no address yet. Enter its endpoint in Addi.</source>
      <translation>{provider} 还没有地址，请在 Addi 中填写接口地址。</translation>
    </message>
    <message>
      <source>{provider} has these models already.</source>
      <translation>{provider} 已有这些模型。</translation>
    </message>
    <message>
      <source>{provider} is marked “needs key”: it reads its key from {variable}, which is not set. Set it and restart Addi.</source>
      <translation>{provider} 缺少密钥：它从环境变量 {variable} 读取密钥，但该变量未设置。请设置后重启 Addi。</translation>
    </message>
    <message>
      <source>{provider} is marked “needs key”: this computer has no {secret} saved for {origin}. Enter it in Addi; one saved for another address is never sent here.</source>
      <translation>{provider} 缺少密钥：本机没有为地址 {origin} 保存“{secret}”。请在 Addi 中输入；为其他地址保存的密钥绝不会发往此处。</translation>
    </message>
    <message>
      <source>{provider} is switched off in Addi, so nothing was sent. Switch it on there, or pick another model.</source>
      <translation>{provider} 已在 Addi 中停用，因此未发送任何内容。请在 Addi 中启用它，或选择其他模型。</translation>
    </message>
    <message>
      <source>{provider}: {remedy}</source>
      <translation>{provider}：{remedy}</translation>
    </message>
    <message>
      <source>{provider}: “{words}” — {remedy}</source>
      <translation>{provider}：“{words}”——{remedy}</translation>
    </message>
    <message>
      <source>{seconds} s</source>
      <translation>{seconds} 秒</translation>
    </message>
    <message>
      <source>{shown:,} of {every:,} models</source>
      <translation>{shown:,} / {every:,} 个模型</translation>
    </message>
    <message>
      <source>{speed} tokens/s</source>
      <translation>{speed} token/秒</translation>
    </message>
    <message>
      <source>{step} failed. {cause}</source>
      <translation>{step}失败。{cause}</translation>
    </message>
    <message>
      <source>{step} timed out: the tool's limit is {seconds:g} seconds.</source>
      <translation>{step}超时：此工具的时限为 {seconds:g} 秒。</translation>
    </message>
    <message>
      <source>{title} {value:,} ({source}). {why}</source>
      <translation>{title} {value:,}（{source}）。{why}</translation>
    </message>
    <message>
      <source>{url} could not be downloaded ({cause}). {remedy}</source>
      <translation>无法下载 {url}（{cause}）。{remedy}</translation>
    </message>
    <message>
      <source>{url} is Addi's own address. Enter the provider's address instead.</source>
      <translation>{url} 是 Addi 自己的地址。请改填提供商的地址。</translation>
    </message>
    <message>
      <source>{url} is not an http or https address without a user name.</source>
      <translation>{url} 须为 http 或 https 地址，且不能包含用户名。</translation>
    </message>
    <message>
      <source>~ includes estimates</source>
      <translation>~ 表示含估算值</translation>
    </message>
    <message>
      <source>~ includes estimates for usage that the provider did not report. ? stands for requests without a price: enter one in the model's form, and it counts from then on.</source>
      <translation>~ 表示含有估算值（提供商未报告用量）。? 表示没有价格的请求：可在模型表单中填写价格，对此后的请求生效。</translation>
    </message>
    <message>
      <source>~ marks an estimate: the provider did not report its usage.</source>
      <translation>~ 表示估算值：提供商没有报告用量。</translation>
    </message>
    <message>
      <source>“{command}” does not apply to what is selected.</source>
      <translation>“{command}”不适用于当前所选内容。</translation>
    </message>
  </context>
</TS>
