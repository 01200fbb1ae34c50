%global __spec_install_post %{nil}
%global __check_files %{nil}
%global debug_package %{nil}
%global _debuginfo_subpackages 0
%global _debugsource_packages 0
%global _build_id_links none
%global clamp_mtime_to_source_date_epoch 0
%global __docdir_path /usr/share/doc:/usr/share/man:/usr/share/info

Name: note-site
Version: 1.0
Release: 1.hcea5c60d.debian12
License: Apache-2.0
Summary: A note
AutoReqProv: no
Provides: note-site-devel = 1.0-1.hcea5c60d.debian12

%description -n note-site
A note

%install
mkdir -p %{buildroot}
mv -T /build/work/stage %{buildroot}

%files -n note-site
%defattr(-,root,root,-)
"/opt/hpcbuild"
"/usr/share/modulefiles/note/site"

%changelog
* Wed Jan 01 2020 hpcbuild - 1.0-1.hcea5c60d.debian12
- Package version 1.0

