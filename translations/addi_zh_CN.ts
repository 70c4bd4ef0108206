<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
  <context>
    <name>Addi</name>
    <message>
      <source>A call to {tool} was cut off by the output limit</source>
      <translation>对 {tool} 的调用被输出上限截断</translation>
    </message>
    <message>
      <source>A proxy address must start with http://, https:// or socks5://.</source>
      <translation>代理地址须以 http://、https:// 或 socks5:// 开头。</translation>
    </message>
    <message>
      <source>Addi answers only programs on this computer.</source>
      <translation>Addi 只响应本机上的程序。</translation>
    </message>
    <message>
      <source>Addi failed unexpectedly ({cause}). The log has the details.</source>
      <translation>Addi 遇到意外错误（{cause}），详情见日志。</translation>
    </message>
    <message>
      <source>Addi has no model with the id {id}. Add it, or pick one that Addi lists.</source>
      <translation>Addi 中没有 ID 为 {id} 的模型。请添加该模型，或改选 Addi 列出的模型。</translation>
    </message>
    <message>
      <source>Addi has no such route. Its base URL is {url}.</source>
      <translation>Addi 没有这个路径。它的基础 URL 是 {url}。</translation>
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
      <source>Addi returns one choice for each request, so n must be 1.</source>
      <translation>Addi 每次请求只返回一个结果，因此 n 必须为 1。</translation>
    </message>
    <message>
      <source>Addi serves without a window.</source>
      <translation>Addi 将以无窗口方式提供服务。</translation>
    </message>
    <message>
      <source>After {seconds} s: {cause}</source>
      <translation>等待 {seconds} 秒后：{cause}</translation>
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
      <source>Another Addi process is still saving. Try again in a moment.</source>
      <translation>另一个 Addi 进程正在保存，请稍后重试。</translation>
    </message>
    <message>
      <source>Any model from any provider in VS Code's Copilot Chat. With no command, opens the app.</source>
      <translation>在 VS Code 的 Copilot Chat 中使用任意提供商的任意模型。不带命令时打开应用。</translation>
    </message>
    <message>
      <source>Ask for JSON in words</source>
      <translation>改用文字要求输出 JSON</translation>
    </message>
    <message>
      <source>Ask for a tool in words instead of forcing it</source>
      <translation>改用文字要求调用工具，而非强制调用</translation>
    </message>
    <message>
      <source>Ask for thinking of type {value}</source>
      <translation>请求 {value} 类型的思考</translation>
    </message>
    <message>
      <source>Cannot use {path}: {cause}</source>
      <translation>无法使用 {path}：{cause}</translation>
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
      <source>Connected {path}. In VS Code, run Reload Window.</source>
      <translation>已连接 {path}。请在 VS Code 中执行“重新加载窗口”。</translation>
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
      <source>Describe the JSON schema in words</source>
      <translation>改用文字描述 JSON Schema</translation>
    </message>
    <message>
      <source>Disconnected {path}.</source>
      <translation>已断开 {path}。</translation>
    </message>
    <message>
      <source>Do not send reasoning back</source>
      <translation>不回传思考内容</translation>
    </message>
    <message>
      <source>End with a user message</source>
      <translation>以用户消息结尾</translation>
    </message>
    <message>
      <source>Enter a JSON object, in braces.</source>
      <translation>请输入用花括号括起的 JSON 对象。</translation>
    </message>
    <message>
      <source>Enter a whole number of tokens up to 100M, such as 128k, 128,000 or 1M.</source>
      <translation>请输入不超过 100M 的整数 token 数，如 128k、128,000 或 1M。</translation>
    </message>
    <message>
      <source>Enter the name of the environment variable, such as MY_API_KEY.</source>
      <translation>请输入环境变量的名称，如 MY_API_KEY。</translation>
    </message>
    <message>
      <source>Enter the provider's address, such as https://api.example.com/v1.</source>
      <translation>请输入提供商的地址，如 https://api.example.com/v1。</translation>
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
      <source>Google Gemini (OpenAI-compatible)</source>
      <translation>Google Gemini（OpenAI 兼容）</translation>
    </message>
    <message>
      <source>Imported. Providers: {providers}. Models: {models}.</source>
      <translation>导入完成：{providers} 个提供商，{models} 个模型。</translation>
    </message>
    <message>
      <source>Keys do not follow redirects. If you trust that address, enter it as the endpoint.</source>
      <translation>密钥不会随重定向发送。若信任该地址，请将其填为接口地址。</translation>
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
      <source>Leave out earlier reasoning that the provider no longer accepts</source>
      <translation>省略提供商不再接受的早先思考内容</translation>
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
      <source>Line {line} is not in the form Name: value.</source>
      <translation>第 {line} 行不是“名称: 值”的格式。</translation>
    </message>
    <message>
      <source>Lower the output limit to {value} tokens to fit the window</source>
      <translation>将输出上限降至 {value} token 以适应上下文窗口</translation>
    </message>
    <message>
      <source>Make roles alternate</source>
      <translation>使角色交替出现</translation>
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
      <source>Never stream</source>
      <translation>不使用流式传输</translation>
    </message>
    <message>
      <source>No VS Code was found. Start it once, or name its folder with --user-dir.</source>
      <translation>未找到 VS Code。请先启动一次，或用 --user-dir 指定其文件夹。</translation>
    </message>
    <message>
      <source>Nothing answers at this address. Start the local server, and check its port.</source>
      <translation>此地址没有响应。请启动本地服务器并检查端口。</translation>
    </message>
    <message>
      <source>Passphrase of the key file: </source>
      <translation>密钥文件的口令：</translation>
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
      <source>Provider {number} ({name}) cannot be imported: {cause}</source>
      <translation>无法导入第 {number} 个提供商（{name}）：{cause}</translation>
    </message>
    <message>
      <source>Replies start with reasoning that has no opening tag</source>
      <translation>回复以没有起始标签的思考内容开头</translation>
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
      <translation>将系统提示作为用户消息发送</translation>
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
      <source>Serving on {url}</source>
      <translation>正在 {url} 上提供服务</translation>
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
      <source>TLS failed. Check http or https in the address, and that your system trusts the certificate.</source>
      <translation>TLS 连接失败。请检查地址应为 http 还是 https，并确认系统信任该证书。</translation>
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
      <source>The connection failed. Check your network, and whether it needs a proxy.</source>
      <translation>连接失败。请检查网络，以及是否需要代理。</translation>
    </message>
    <message>
      <source>The context window is {value} tokens</source>
      <translation>上下文窗口为 {value} token</translation>
    </message>
    <message>
      <source>The conversation is too long for this model. Shorten it or start a new one.</source>
      <translation>对话超出了此模型的长度限制。请缩短对话或新建对话。</translation>
    </message>
    <message>
      <source>The file cannot be imported: {cause}.</source>
      <translation>无法导入该文件：{cause}。</translation>
    </message>
    <message>
      <source>The file holds no list of providers.</source>
      <translation>文件中没有提供商列表。</translation>
    </message>
    <message>
      <source>The file is larger than {size} MB.</source>
      <translation>文件超过了 {size} MB。</translation>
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
      <source>The input limit is {value} tokens</source>
      <translation>输入上限为 {value} token</translation>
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
      <source>The model wrote a tool call that is not valid JSON. Try again.</source>
      <translation>模型生成的工具调用不是有效的 JSON。请重试。</translation>
    </message>
    <message>
      <source>The network proxy failed. Check that it is running, and its address and password.</source>
      <translation>网络代理连接失败。请确认代理正在运行，并检查其地址和密码。</translation>
    </message>
    <message>
      <source>The output limit is {value} tokens</source>
      <translation>输出上限为 {value} token</translation>
    </message>
    <message>
      <source>The passphrase does not open {path}.</source>
      <translation>此口令无法打开 {path}。</translation>
    </message>
    <message>
      <source>The password is wrong, or the file is damaged.</source>
      <translation>密码错误，或文件已损坏。</translation>
    </message>
    <message>
      <source>The provider does not serve this region or network. Check the network proxy.</source>
      <translation>提供商不向此地区或网络提供服务。请检查网络代理。</translation>
    </message>
    <message>
      <source>The provider failed while answering. Try again.</source>
      <translation>提供商在回复时出错。请重试。</translation>
    </message>
    <message>
      <source>The provider is overloaded or down. Try again shortly, or pick another model.</source>
      <translation>提供商过载或不可用。请稍后重试，或改用其他模型。</translation>
    </message>
    <message>
      <source>The provider refused the request. Check the model's settings in Addi.</source>
      <translation>提供商拒绝了请求。请检查 Addi 中该模型的设置。</translation>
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
      <source>The rate limit was reached. Wait a moment and try again.</source>
      <translation>已达到速率限制。请稍候再试。</translation>
    </message>
    <message>
      <source>The reply broke off before it was complete. Try again.</source>
      <translation>回复在完成前中断。请重试。</translation>
    </message>
    <message>
      <source>The reply is not in the expected form. Check the provider's address and protocol.</source>
      <translation>回复的格式不符合预期。请检查提供商的地址和协议。</translation>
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
      <source>The request's {field} is missing or has the wrong form.</source>
      <translation>请求中的 {field} 缺失或格式不对。</translation>
    </message>
    <message>
      <source>The system keyring is locked or refused access ({cause}). Saved keys are intact: unlock the keyring and try again.</source>
      <translation>系统密钥环已锁定或拒绝访问（{cause}）。已保存的密钥完好无损，请解锁密钥环后重试。</translation>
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
      <source>There are no models yet. Add them in the app, or with addi import.</source>
      <translation>还没有模型。请在应用中添加，或用 addi import 导入。</translation>
    </message>
    <message>
      <source>There is no display.</source>
      <translation>没有可用的显示器。</translation>
    </message>
    <message>
      <source>This cannot be empty.</source>
      <translation>此项不能为空。</translation>
    </message>
    <message>
      <source>This is a masked key. Copy the whole key from the provider.</source>
      <translation>这是打码后的密钥。请从提供商处复制完整密钥。</translation>
    </message>
    <message>
      <source>This is not Addi's token. Press Connect in Addi again, or use what addi token prints.</source>
      <translation>这不是 Addi 的本地令牌。请在 Addi 中重新点击“连接”，或使用 addi token 输出的令牌。</translation>
    </message>
    <message>
      <source>This is not usable JSON: {cause}.</source>
      <translation>JSON 无法使用：{cause}。</translation>
    </message>
    <message>
      <source>This model or server takes no tools. Turn them on there, or untick Tools in Addi.</source>
      <translation>此模型或服务器不支持工具。请在服务器上启用工具调用，或在 Addi 中取消勾选“工具”。</translation>
    </message>
    <message>
      <source>This model takes no images. Start a chat without them, and untick Vision in Addi.</source>
      <translation>此模型不支持图片。请新建不含图片的对话，并在 Addi 中取消勾选“视觉”。</translation>
    </message>
    <message>
      <source>This must be one line.</source>
      <translation>此项只能填写一行。</translation>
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
      <source>This system has no usable keyring. Keep keys in a passphrase-encrypted key file (set it up in Addi, or set ADDI_PASSPHRASE), or have each provider read its key from an environment variable.</source>
      <translation>此系统没有可用的密钥环。可将密钥存入用口令加密的密钥文件（在 Addi 中设置，或设置 ADDI_PASSPHRASE），也可让各提供商从环境变量读取密钥。</translation>
    </message>
    <message>
      <source>Top up the account or check its plan. A coding plan's key needs that plan's address.</source>
      <translation>请为账户充值或检查套餐。Coding Plan 的密钥须搭配该套餐专用的地址。</translation>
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
      <source>Unknown repair {name}</source>
      <translation>未知的修复项 {name}</translation>
    </message>
    <message>
      <source>Use short tool call ids</source>
      <translation>使用较短的工具调用 ID</translation>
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
      <source>Zhipu (China)</source>
      <translation>智谱（中国）</translation>
    </message>
    <message>
      <source>Zhipu Coding Plan (China)</source>
      <translation>智谱 Coding Plan（中国）</translation>
    </message>
    <message>
      <source>a port is a number up to 65535</source>
      <translation>端口须为不超过 65535 的数字</translation>
    </message>
    <message>
      <source>add Addi to VS Code</source>
      <translation>将 Addi 添加到 VS Code</translation>
    </message>
    <message>
      <source>apiKey does not belong in this file; enter keys in the app or import them</source>
      <translation>此文件中不应有 apiKey；请在应用中输入密钥或导入密钥</translation>
    </message>
    <message>
      <source>commands</source>
      <translation>命令</translation>
    </message>
    <message>
      <source>import providers from a file</source>
      <translation>从文件导入提供商</translation>
    </message>
    <message>
      <source>invalid JSON at line {line}, column {column}</source>
      <translation>第 {line} 行第 {column} 列的 JSON 有误</translation>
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
      <source>its top level is of the wrong type</source>
      <translation>顶层结构的类型不对</translation>
    </message>
    <message>
      <source>list the models</source>
      <translation>列出模型</translation>
    </message>
    <message>
      <source>model {number}: {cause}</source>
      <translation>第 {number} 个模型：{cause}</translation>
    </message>
    <message>
      <source>print JSON</source>
      <translation>以 JSON 格式输出</translation>
    </message>
    <message>
      <source>print the local token</source>
      <translation>输出本地令牌</translation>
    </message>
    <message>
      <source>print the version</source>
      <translation>输出版本号</translation>
    </message>
    <message>
      <source>remove Addi from VS Code</source>
      <translation>从 VS Code 中移除 Addi</translation>
    </message>
    <message>
      <source>remove the providers that are not in the file</source>
      <translation>移除文件中没有的提供商</translation>
    </message>
    <message>
      <source>replace another installation's Addi entry</source>
      <translation>替换另一份 Addi 写入的条目</translation>
    </message>
    <message>
      <source>serve without a window</source>
      <translation>以无窗口方式提供服务</translation>
    </message>
    <message>
      <source>show whether Addi runs, and where</source>
      <translation>显示 Addi 是否在运行及其地址</translation>
    </message>
    <message>
      <source>the folder that holds settings.json (default: every installation found)</source>
      <translation>settings.json 所在的文件夹（默认：找到的所有安装）</translation>
    </message>
    <message>
      <source>the port to use from now on</source>
      <translation>今后使用的端口</translation>
    </message>
    <message>
      <source>two providers have the same id</source>
      <translation>有两个提供商的 ID 相同</translation>
    </message>
    <message>
      <source>{field} has a wrong type or value</source>
      <translation>{field} 的类型或取值不对</translation>
    </message>
    <message>
      <source>{field} is missing</source>
      <translation>缺少 {field}</translation>
    </message>
    <message>
      <source>{name} cannot be used as a header name.</source>
      <translation>{name} 不能用作请求头名称。</translation>
    </message>
    <message>
      <source>{name} copy</source>
      <translation>{name} 副本</translation>
    </message>
    <message>
      <source>{name} needs its key entered on this computer.</source>
      <translation>{name} 需要在本机输入密钥。</translation>
    </message>
    <message>
      <source>{name}: not carried over: {fields}.</source>
      <translation>{name}：以下内容未导入：{fields}。</translation>
    </message>
    <message>
      <source>{name}: the limits {input} and {output} were the extension's guess, so Addi's defaults are assumed.</source>
      <translation>{name}：上限 {input} 和 {output} 只是扩展的猜测值，现改用 Addi 的默认值（假定）。</translation>
    </message>
    <message>
      <source>{name}: the unknown type {type} is treated as OpenAI.</source>
      <translation>{name}：未知类型 {type} 已按 OpenAI 处理。</translation>
    </message>
    <message>
      <source>{name}: {field} was left out. {cause}</source>
      <translation>{name}：已略去 {field}。{cause}</translation>
    </message>
    <message>
      <source>{path} cannot be read ({cause}) and is left as it is. Correct it, then try again.</source>
      <translation>无法读取 {path}（{cause}），文件未作改动。请修正后重试。</translation>
    </message>
    <message>
      <source>{path} has an Addi entry from another installation; Settings Sync can bring one. It is left as it is unless you replace it (on the VS Code page, or with addi connect --replace).</source>
      <translation>{path} 中有另一份 Addi 写入的条目，可能来自“设置同步”。除非你选择替换（在 VS Code 页面中，或用 addi connect --replace），否则不会改动它。</translation>
    </message>
    <message>
      <source>{path} is damaged ({cause}) and is left as it is. Correct it, or replace it with {spare}.</source>
      <translation>{path} 已损坏（{cause}），未作改动。请修正该文件，或用 {spare} 替换它。</translation>
    </message>
    <message>
      <source>{path} is not a folder. Name the one that holds settings.json.</source>
      <translation>{path} 不是文件夹。请指定 settings.json 所在的文件夹。</translation>
    </message>
    <message>
      <source>{path} was not connected.</source>
      <translation>{path} 原本就未连接。</translation>
    </message>
    <message>
      <source>{path} was written by a newer Addi and is left as it is. Update Addi.</source>
      <translation>{path} 由更新版本的 Addi 写入，未作改动。请升级 Addi。</translation>
    </message>
    <message>
      <source>{provider} has no key or secret header saved on this computer for {origin}. Enter it in Addi; one saved for another address is never sent here.</source>
      <translation>本机没有为 {provider} 的地址 {origin} 保存密钥或机密请求头。请在 Addi 中输入；为其他地址保存的密钥绝不会发往此处。</translation>
    </message>
    <message>
      <source>{provider} reads its key from {variable}, which is not set. Set it and restart Addi.</source>
      <translation>{provider} 从环境变量 {variable} 读取密钥，但该变量未设置。请设置后重启 Addi。</translation>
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
      <source>{url} is Addi's own address. Enter the provider's address instead.</source>
      <translation>{url} 是 Addi 自己的地址。请改填提供商的地址。</translation>
    </message>
  </context>
</TS>
