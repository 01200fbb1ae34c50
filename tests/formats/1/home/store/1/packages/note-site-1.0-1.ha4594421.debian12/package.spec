%global __spec_install_post %{nil}
%global __check_files %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global __requires_exclude_from /(pkgconfig|cmake|share)/

Name: note-site
Version: 1.0
Release: 1.ha4594421.debian12
License: Apache-2.0
Summary: A note
AutoProv: no
Provides: note-site-devel = 1.0-1.ha4594421.debian12

%description -n note-site
A note

%files -n note-site
%defattr(-,root,root,-)
%dir "/opt/hpcbuild"
%dir "/opt/hpcbuild/site"
%dir "/opt/hpcbuild/site/note"
"/opt/hpcbuild/site/note/share"
%dir "/usr/share/modulefiles"
%dir "/usr/share/modulefiles/note"
"/usr/share/modulefiles/note/site"
