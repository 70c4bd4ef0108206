<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
  <context>
    <name>Addi</name>
    <message>
      <source>Another Addi process is still saving. Try again in a moment.</source>
      <translation>另一个 Addi 进程正在保存，请稍后重试。</translation>
    </message>
    <message>
      <source>Cannot use {path}: {cause}</source>
      <translation>无法使用 {path}：{cause}</translation>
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
      <source>{path} is damaged ({cause}) and is left as it is. Correct it, or replace it with {spare}.</source>
      <translation>{path} 已损坏（{cause}），未作改动。请修正该文件，或用 {spare} 替换它。</translation>
    </message>
    <message>
      <source>{path} was written by a newer Addi and is left as it is. Update Addi.</source>
      <translation>{path} 由更新版本的 Addi 写入，未作改动。请升级 Addi。</translation>
    </message>
  </context>
</TS>
