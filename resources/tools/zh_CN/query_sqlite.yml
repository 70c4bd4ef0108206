name: query_sqlite
description: 对工作区中的 SQLite 文件执行一条 SELECT，最多返回 200 行，不会修改任何数据。
read-only: true
timeout-minutes: 1
inputs:
  database:
    description: 数据库文件，路径相对于工作区。
    required: true
  query:
    description: 要执行的 SQL，默认列出所有表。
    default: SELECT sql FROM sqlite_master WHERE type = 'table'
  format:
    type: choice
    options: [json, csv]
    default: json
runs:
  using: composite
  steps:
    - shell: python
      run: |
        import csv, json, sqlite3, sys
        from pathlib import Path

        path = Path("${{ inputs.database }}").resolve()
        if not path.is_relative_to(Path.cwd().resolve()):
            sys.exit("该文件不在工作区内。")
        database = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
        reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
        cursor = database.execute("${{ inputs.query }}")
        names, rows = [column[0] for column in cursor.description], cursor.fetchmany(200)
        if "${{ inputs.format }}" == "csv":
            csv.writer(sys.stdout, lineterminator="\n").writerows([names, *rows])
        else:
            print(json.dumps([dict(zip(names, row)) for row in rows], ensure_ascii=False, default=repr))
