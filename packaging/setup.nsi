; The setup for Windows. It installs for one user, so it needs no administrator.
; scripts/package gives it VERSION, PROGRAMS (the folder of the built programs) and SETUP (the file to write).

!ifdef AMD64
  Target amd64-unicode
!else
  Unicode true
!endif
!include MUI2.nsh

!define IDENTIFIER app.countersign.desktop
!define WINDOW "$INSTDIR\countersign-desktop.exe"
!define CLASSES Software\Classes
!define LISTING Software\Microsoft\Windows\CurrentVersion\Uninstall\Countersign

Name Countersign
OutFile "${SETUP}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
AllowSkipFiles off
; Not $LOCALAPPDATA\Countersign, which is the data folder.
InstallDir "$LOCALAPPDATA\Programs\Countersign"
InstallDirRegKey HKCU ${LISTING} InstallLocation

!define MUI_ICON ../icons/icon.ico
!define MUI_UNICON ../icons/icon.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP setup.bmp
!define MUI_WELCOMEPAGE_TITLE "Install Countersign ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "It is installed for you alone.$\r$\n$\r$\nIf you have it already, your plans, runs and key stay as they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Countersign is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Countersign"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the programs. Your plans, runs and key stay on this computer."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program may be in the middle of a payment, so it is waited for and never ended.
!macro WaitUntilClosed program
  ${Do}
    ${IfNot} ${FileExists} "$INSTDIR\${program}"
      ${Break}
    ${EndIf}
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Countersign is still running. Quit it, also from its icon beside the clock, close any agent that uses it, and try again." /SD IDCANCEL IDCANCEL`
      Abort "Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro WaitUntilBothAreClosed
  !insertmacro WaitUntilClosed countersign-desktop.exe
  !insertmacro WaitUntilClosed countersign.exe
!macroend

!macro RefreshExplorer
  System::Call 'shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)'
!macroend

Section
  !insertmacro WaitUntilBothAreClosed
  SetOutPath $INSTDIR
  File "${PROGRAMS}/countersign.exe"
  File "${PROGRAMS}/countersign-desktop.exe"
  ; Microsoft's compiler puts this into the program, and MinGW leaves it beside it.
  !if /FileExists "${PROGRAMS}/WebView2Loader.dll"
    File "${PROGRAMS}/WebView2Loader.dll"
  !endif
  File ../icons/icon.png
  File /oname=LICENSE.txt ../LICENSE
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Countersign.lnk" "${WINDOW}"

  WriteRegStr HKCU ${CLASSES}\.countersign "" Countersign.File
  WriteRegStr HKCU ${CLASSES}\Countersign.File "" "Countersign file"
  WriteRegStr HKCU ${CLASSES}\Countersign.File\DefaultIcon "" "${WINDOW},0"
  WriteRegStr HKCU ${CLASSES}\Countersign.File\shell\open\command "" '"${WINDOW}" "%1"'

  ; Windows shows no notification from a program that it does not know.
  WriteRegStr HKCU ${CLASSES}\AppUserModelId\${IDENTIFIER} DisplayName Countersign
  WriteRegStr HKCU ${CLASSES}\AppUserModelId\${IDENTIFIER} IconUri "$INSTDIR\icon.png"

  WriteRegStr HKCU ${LISTING} DisplayName Countersign
  WriteRegStr HKCU ${LISTING} DisplayVersion "${VERSION}"
  WriteRegStr HKCU ${LISTING} DisplayIcon "${WINDOW}"
  WriteRegStr HKCU ${LISTING} Publisher "The Countersign project"
  WriteRegStr HKCU ${LISTING} InstallLocation $INSTDIR
  WriteRegStr HKCU ${LISTING} UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU ${LISTING} QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU ${LISTING} NoModify 1
  WriteRegDWORD HKCU ${LISTING} NoRepair 1
  !insertmacro RefreshExplorer
SectionEnd

Section Uninstall
  !insertmacro WaitUntilBothAreClosed
  ; By name, so that nothing else in the folder is lost.
  Delete "$INSTDIR\countersign.exe"
  Delete "${WINDOW}"
  Delete "$INSTDIR\WebView2Loader.dll"
  Delete "$INSTDIR\icon.png"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Countersign.lnk"

  DeleteRegKey HKCU ${CLASSES}\.countersign
  DeleteRegKey HKCU ${CLASSES}\Countersign.File
  DeleteRegKey HKCU ${CLASSES}\AppUserModelId\${IDENTIFIER}
  DeleteRegKey HKCU ${LISTING}
  !insertmacro RefreshExplorer
SectionEnd
