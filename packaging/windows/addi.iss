; NOT YET RUN. Inno Setup 6.3 or newer; build.py defines Version, Bundle and Icon.
; It installs for the current user, so it needs no administrator.

[Setup]
AppId=addi-desktop
AppName=Addi
AppVersion={#Version}
AppPublisher=The Addi Desktop contributors
DefaultDirName={autopf}\Addi
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesEnvironment=yes
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\addi-desktop.exe
WizardStyle=modern
SolidCompression=yes

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Addi"; Filename: "{app}\addi-desktop.exe"

[Run]
Filename: "{app}\addi-desktop.exe"; Description: "{cm:LaunchProgram,Addi}"; Flags: nowait postinstall skipifsilent

[Code]
// Adds the program's folder to the user's PATH, for addi.exe, or takes it out.
procedure SetOnPath(Wanted: Boolean);
var
  Path, Entry: String;
  At: Integer;
begin
  if not RegQueryStringValue(HKCU, 'Environment', 'Path', Path) then
    Path := '';
  Entry := ';' + ExpandConstant('{app}');
  At := Pos(Uppercase(Entry) + ';', Uppercase(Path) + ';');
  if Wanted = (At > 0) then
    Exit;
  if Wanted then
    Path := Path + Entry
  else
    Delete(Path, At, Length(Entry));
  RegWriteExpandStringValue(HKCU, 'Environment', 'Path', Path);
end;

procedure CurStepChanged(Step: TSetupStep);
begin
  if Step = ssPostInstall then
    SetOnPath(True);
end;

procedure CurUninstallStepChanged(Step: TUninstallStep);
begin
  if Step = usPostUninstall then
  begin
    SetOnPath(False);
    // "Start at login" writes this value.
    RegDeleteValue(HKCU, 'Software\Microsoft\Windows\CurrentVersion\Run', 'addi-desktop');
  end;
end;
